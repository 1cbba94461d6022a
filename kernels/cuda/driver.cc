#include "cuda/driver.h"

#include <dlfcn.h>

#include <cstring>
#include <mutex>
#include <utility>

namespace cudaops::cuda {
namespace {

constexpr std::size_t kMostArgumentBytes = 4096;

void* find_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

const char* error_name(CUresult result) {
  static const auto get_name =
      reinterpret_cast<decltype(&cuGetErrorName)>(find_symbol("cuGetErrorName"));
  const char* name = nullptr;
  return get_name(result, &name) == CUDA_SUCCESS ? name : "an unknown error";
}

Fault fault_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return Fault::kOutOfMemory;
    case CUDA_ERROR_NO_DEVICE:
      return Fault::kNoDevice;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return Fault::kNoCodeForDevice;
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
      return Fault::kCodeTooNewForDriver;
    default:
      return Fault::kOther;
  }
}

template <typename Function>
struct Call {
  const char* name;
  Function* function = reinterpret_cast<Function*>(find_symbol(name));
};

struct Driver {
  Call<decltype(cuCtxGetDevice)> get_device{"cuCtxGetDevice"};
  Call<decltype(cuDeviceGetAttribute)> get_attribute{"cuDeviceGetAttribute"};
  Call<decltype(cuLibraryLoadData)> load_library{"cuLibraryLoadData"};
  Call<decltype(cuLibraryGetKernel)> get_kernel{"cuLibraryGetKernel"};
  Call<decltype(cuKernelGetFunction)> get_function{"cuKernelGetFunction"};
  Call<decltype(cuKernelGetAttribute)> get_kernel_attribute{"cuKernelGetAttribute"};
  Call<decltype(cuLaunchKernelEx)> launch{"cuLaunchKernelEx"};
  Call<decltype(cuMemcpyHtoDAsync_v2)> upload{"cuMemcpyHtoDAsync_v2"};
};

const Driver& driver() {
  static const Driver table;
  return table;
}

Kernel* last_kernel = nullptr;

}  // namespace

bool Queue::call(const auto& function, auto... args) {
  if (!status.ok()) return false;
  status = function.function != nullptr
               ? cuda_status(function.name, function.function(args...))
               : Status{function.name, "no NVIDIA driver for CUDA 12 or later is installed"};
  return status.ok();
}

/// A kernel that fails to load is tried again by the next queue.
CUkernel Queue::find(Kernel& kernel) {
  CUkernel handle = kernel.handle;
  if (handle != nullptr) return handle;
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  CUlibrary library = kernel.library;
  if (library == nullptr && call(driver().load_library, &library, kernel.fatbin, nullptr, nullptr,
                                 0U, nullptr, nullptr, 0U)) {
    for (Kernel* one = last_kernel; one != nullptr; one = one->previous) {
      if (one->fatbin == kernel.fatbin) one->library = library;
    }
  }
  if (call(driver().get_kernel, &handle, library, kernel.name)) kernel.handle = handle;
  return handle;
}

/// ask(device, &answer) is called for the current context's device, unless its answer is known.
int Queue::ask_once(Answers& known, auto ask) {
  CUdevice device = 0;
  call(driver().get_device, &device);
  const bool is_kept = device < std::ssize(known);
  int answer = is_kept ? known[device].load() : 0;
  if (answer == 0 && ask(device, &answer) && is_kept) known[device] = answer;
  return answer;
}

Kernel::Kernel(const void* its_fatbin, const char* its_name) noexcept
    : fatbin(its_fatbin), name(its_name), previous(std::exchange(last_kernel, this)) {}

std::vector<std::string_view> Kernel::names() {
  std::vector<std::string_view> all;
  for (const Kernel* one = last_kernel; one != nullptr; one = one->previous)
    all.emplace_back(one->name);
  return all;
}

void Queue::launch(Kernel& kernel, Grid blocks, Grid threads,
                   std::initializer_list<Argument> arguments) {
  CUkernel handle = find(kernel);
  const int built_for = ask_once(kernel.built_for, [&](CUdevice device, int* answer) {
    return call(driver().get_kernel_attribute, answer, CU_FUNC_ATTRIBUTE_PTX_VERSION, handle,
                device);
  });
  if (!status.ok()) return;
  context_.trace(kernel.name);
  // Only such code has the wait in await_previous_kernel().
  const bool may_start_early = built_for >= 90;
  CUlaunchAttribute early_start{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early_start.value.programmaticStreamSerializationAllowed = 1;

  constexpr int kTallestGrid = 65535;
  const int depth = divide_up(blocks.rows, kTallestGrid);
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(blocks.columns),
                              .gridDimY = static_cast<unsigned>(divide_up(blocks.rows, depth)),
                              .gridDimZ = static_cast<unsigned>(depth * blocks.depth),
                              .blockDimX = static_cast<unsigned>(threads.columns),
                              .blockDimY = static_cast<unsigned>(threads.rows),
                              .blockDimZ = 1,
                              .hStream = static_cast<CUstream>(context_.stream),
                              .attrs = &early_start,
                              .numAttrs = may_start_early ? 1U : 0U};

  // In one buffer the arguments have a size, which the driver can hold against the kernel's.
  alignas(16) std::array<std::uint8_t, kMostArgumentBytes> buffer;
  std::size_t size = 0;
  for (const Argument& argument : arguments) {
    const std::size_t offset = divide_up(size, argument.alignment) * argument.alignment;
    size = offset + argument.bytes;
    if (size > buffer.size()) status = {kernel.name, "its arguments are too large"};
    if (!status.ok()) return;
    std::memcpy(&buffer[offset], argument.data, argument.bytes);
  }
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, buffer.data(),
                             CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  call(driver().launch, &config, reinterpret_cast<CUfunction>(handle), nullptr, extra.data());
}

void Queue::prepare(Kernel& kernel) {
  CUfunction function = nullptr;
  call(driver().get_function, &function, find(kernel));
}

void Queue::upload(void* device, std::span<const std::byte> bytes) {
  if (bytes.empty() || !status.ok()) return;
  const void* kept = context_.sources->keep(bytes.data(), bytes.size());
  if (kept == nullptr) status = {"cuMemcpyHtoDAsync", "there is no host memory for its source"};
  call(driver().upload, reinterpret_cast<CUdeviceptr>(device), kept, bytes.size(),
       static_cast<CUstream>(context_.stream));
}

int Queue::processors() {
  static Answers known;
  return ask_once(known, [&](CUdevice device, int* answer) {
    return call(driver().get_attribute, answer, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  });
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::cuda_status(const char* call, int result) noexcept {
  const auto code = static_cast<CUresult>(result);
  return code == CUDA_SUCCESS ? Status{}
                              : Status{call, cuda::error_name(code), cuda::fault_of(code)};
}
