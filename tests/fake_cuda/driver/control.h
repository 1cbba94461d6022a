// What a test can see of the stand-in driver, and do to it. Safe from any thread.
//
// The stand-in has two GPUs. Its memory is the heap's, at addresses that the host cannot read.
// Copies move bytes. Kernels are checked against the fatbin, and do nothing; on a stream, both are
// put off until something waits for them, so that a missing wait shows as wrong pixels.
#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fake_cuda {

struct Machine {
  int devices = 2;
  int capability = std::array{CUDAOPS_GPU_ARCHITECTURES}[0];  ///< 90 for 9.0.
  int driver_version = CUDA_VERSION;
  std::size_t device_bytes = SIZE_MAX;
  CUresult kernel_loading = CUDA_SUCCESS;  ///< What comes of using a kernel in a context.
};

void set_machine(const Machine& machine);

/// Sees each call by its plain name, under the driver's lock. What it returns, if not success, is
/// the call's result. A call that releases something does so all the same.
using Hook = std::function<CUresult(const std::string& call)>;

void set_hook(Hook hook);

/// Since the process began.
struct Counts {
  int contexts_made = 0;
  int allocations = 0;  ///< Of device and pinned memory, streams and events.
  int launches = 0;
  int last_launch_device = -1;
  std::size_t bytes_uploaded = 0;
  std::size_t bytes_downloaded = 0;
};

Counts counts();

/// Copies and kernels that nothing has waited for yet.
std::size_t pending();

/// The kind of each thing that has been made and not released.
std::vector<std::string> alive();

/// The kernels of the fatbins loaded so far that have never been launched.
std::vector<std::string> unlaunched();

/// Returns, and forgets, the calls that a real driver would refuse or that would corrupt memory.
std::vector<std::string> take_misuses();

/// How many contexts the calling thread has pushed and not popped.
std::size_t pushed_contexts();

}  // namespace fake_cuda
