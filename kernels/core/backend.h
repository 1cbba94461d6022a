// The one door to the kernels.
#pragma once

#include <string_view>
#include <vector>

#include "core/blit_args.h"
#include "core/convert_args.h"
#include "core/deinterlace_args.h"
#include "core/multiply_args.h"
#include "core/orientation.h"
#include "core/redact_args.h"
#include "core/statistics_args.h"

namespace cudaops {

/// The failures that a caller can do something about.
enum class Fault : std::uint8_t {
  kOther,
  kOutOfMemory,
  kNoDevice,
  kNoCodeForDevice,
  kCodeTooNewForDriver,
};

/// Success, or the driver call that failed. The names are for people; code goes by `fault`.
struct [[nodiscard]] Status {
  const char* call = nullptr;
  const char* cause = nullptr;
  Fault fault = Fault::kOther;

  constexpr bool ok() const { return call == nullptr; }
};

/// Threads that the CPU back end may borrow.
class Workers {
 public:
  using Task = void (*)(const void* data, int index);

  virtual int threads() const noexcept = 0;
  /// Calls task(data, i) for each i below count, in any order, and returns when all are done.
  virtual void run(int count, Task task, const void* data) noexcept = 0;

 protected:
  ~Workers() = default;
};

/// A queued copy may read its source at any time until the stream has reached it.
class UploadSources {
 public:
  /// A copy of some bytes that lasts until the work being queued is done. Null if out of memory.
  virtual const std::uint8_t* keep(const void* bytes, std::size_t size) noexcept = 0;

 protected:
  ~UploadSources() = default;
};

/// Is told, from any thread, the name of each variant of a kernel that runs.
class Tracer {
 public:
  virtual void note(const char* variant) noexcept = 0;

 protected:
  ~Tracer() = default;
};

struct Context {
  void* stream = nullptr;            ///< CUDA: a CUstream of the current context.
  Workers* workers = nullptr;        ///< CPU: null keeps all work on the calling thread.
  UploadSources* sources = nullptr;  ///< CUDA: needed wherever an entry has scratch for a table.
  Tracer* tracer = nullptr;

  void trace(const char* variant) const {
    if (tracer != nullptr) tracer->note(variant);
  }
};

/// Each kernel and its arguments. Both back ends make their tables from this.
#define CUDAOPS_KERNELS(ROW)               \
  ROW(multiply_samples, SampleProductArgs) \
  ROW(multiply, MultiplyArgs)              \
  ROW(composite, CompositeArgs)            \
  ROW(resolve, ResolveArgs)                \
  ROW(blit, BlitArgs)                      \
  ROW(rotate, RotateArgs)                  \
  ROW(convert, ConvertArgs)                \
  ROW(adapt, AdaptArgs)                    \
  ROW(deinterlace, DeinterlaceArgs)        \
  ROW(threshold, ThresholdArgs)            \
  ROW(make_coverage, CoverageArgs)         \
  ROW(redact, RedactArgs)                  \
  ROW(measure_frame, FrameMeterArgs)       \
  ROW(measure_samples, SampleMeterArgs)    \
  ROW(statistics, StatisticsArgs)

/// What a back end can do. Arguments arrive checked, with pixels, tables, results and scratch in
/// that back end's memory. No entry allocates, and all are safe to call from many threads.
/// CUDA entries queue work on the stream and return; CPU entries return when done.
struct Backend {
  template <typename Args>
  using Entry = Status (*)(const Args&, const Context&) noexcept;

#define CUDAOPS_ENTRY(name, Args) Entry<Args> name;
  CUDAOPS_KERNELS(CUDAOPS_ENTRY)
  /// Every name that a Tracer can be told.
  std::vector<std::string_view> (*variants)();
  bool scales_tiles = false;  ///< See Taps::runs().
};

/// Runs on the best Highway target of this processor.
const Backend& cpu_backend() noexcept;

/// Null in a build without CUDA. Without a driver or a current context, its entries fail.
const Backend* cuda_backend() noexcept;

/// Loads the kernels into the current CUDA context. Fails on a card that the build has no code for.
Status load_cuda_kernels() noexcept;

/// Whether a card of this compute capability (90 for 9.0) needs the build's PTX compiled for it.
bool cuda_kernels_need_compiling(int capability) noexcept;

/// The status of a driver call that has returned this CUresult.
Status cuda_status(const char* call, int result) noexcept;

}  // namespace cudaops
