// The NVIDIA driver, opened at run time so that the library loads without it.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstddef>

#include "core/backend.h"

namespace cudaops::cuda {

/// What the driver has answered for each of the first devices, or 0. It never changes.
using Answers = std::array<std::atomic<int>, 16>;

/// Each is a static object.
struct Kernel {
  Kernel(const void* its_fatbin, const char* its_name) noexcept;

  static std::vector<std::string_view> names();

  const void* fatbin;  ///< The device code of its .cu file.
  const char* name;
  Kernel* previous;
  CUlibrary library = nullptr;  ///< That code, loaded once for all contexts and all its kernels.
  std::atomic<CUkernel> handle = nullptr;
  Answers built_for{};  ///< The compute capability of the code that a device runs.
};

struct Grid {
  int columns;
  int rows = 1;   ///< Any number: what exceeds a grid's height continues in z.
  int depth = 1;  ///< Only for rows that fit.
};

/// One of a kernel's arguments.
struct Argument {
  template <typename T>
  Argument(const T& value) : data(&value), bytes(sizeof(T)), alignment(alignof(T)) {}

  const void* data;
  std::size_t bytes;
  std::size_t alignment;
};

/// The work of one call on a context's stream. After a failure it does nothing more.
class Queue {
 public:
  explicit Queue(const Context& context) : context_(context) {}

  /// From compute capability 9.0 a kernel starts before the stream's last one has ended, which
  /// hides the gap between the two.
  void launch(Kernel& kernel, Grid blocks, Grid threads, std::initializer_list<Argument> arguments);
  /// Makes a kernel's code ready in the current context.
  void prepare(Kernel& kernel);
  /// By way of the context's `sources`: `bytes` may be reused at once.
  void upload(void* device, std::span<const std::byte> bytes);
  /// The multiprocessors of the current context's device.
  int processors();

  Status status;

 private:
  bool call(const auto& function, auto... args);
  CUkernel find(Kernel& kernel);
  int ask_once(Answers& known, auto ask);

  const Context& context_;
};

}  // namespace cudaops::cuda
