#include "cuda/driver.h"

#include <dlfcn.h>

#include <mutex>

namespace cudaops::cuda {
namespace {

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

template <typename Function>
struct Call {
  const char* name;
  Function* function = reinterpret_cast<Function*>(find_symbol(name));

  template <typename... Args>
  Status operator()(Args... args) const {
    if (function == nullptr) return {name, "no NVIDIA driver for CUDA 12 or later is installed"};
    const CUresult result = function(args...);
    return result == CUDA_SUCCESS ? Status{} : Status{name, error_name(result)};
  }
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

/// A failure is not remembered: the next call tries again.
Status find(Kernel& kernel) {
  if (kernel.handle.load(std::memory_order_acquire) != nullptr) return {};
  static std::mutex loading;
  const std::scoped_lock lock(loading);
  Module& module = *kernel.module;
  if (module.library == nullptr) {
    CUlibrary library = nullptr;
    const Status status =
        driver().load_library(&library, module.fatbin, nullptr, nullptr, 0U, nullptr, nullptr, 0U);
    if (!status.ok()) return status;
    module.library = library;
  }
  CUkernel handle = nullptr;
  const Status status = driver().get_kernel(&handle, module.library, kernel.name);
  if (status.ok()) kernel.handle.store(handle, std::memory_order_release);
  return status;
}

/// Whether the code that this device runs was built with the wait in await_turn().
Status awaits_its_turn(CUkernel kernel, bool& awaits) {
  CUdevice device = 0;
  if (const Status status = driver().get_device(&device); !status.ok()) return status;
  int built_for = 0;
  const Status status =
      driver().get_kernel_attribute(&built_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel, device);
  awaits = built_for >= 90;
  return status;
}

}  // namespace

Status launch(Kernel& kernel, Grid blocks, Grid threads, const Context& context,
              std::initializer_list<const void*> parameters) noexcept {
  if (const Status status = find(kernel); !status.ok()) return status;
  CUkernel handle = kernel.handle.load();
  bool may_start_early = false;
  if (const Status status = awaits_its_turn(handle, may_start_early); !status.ok()) return status;
  CUlaunchAttribute early_start{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early_start.value.programmaticStreamSerializationAllowed = 1;

  constexpr unsigned kTallestGrid = 65535;
  const unsigned depth = divide_up(blocks.rows, kTallestGrid);
  const CUlaunchConfig config{.gridDimX = blocks.columns,
                              .gridDimY = divide_up(blocks.rows, depth),
                              .gridDimZ = depth,
                              .blockDimX = threads.columns,
                              .blockDimY = threads.rows,
                              .blockDimZ = 1,
                              .hStream = static_cast<CUstream>(context.stream),
                              .attrs = &early_start,
                              .numAttrs = may_start_early ? 1U : 0U};
  return driver().launch(&config, reinterpret_cast<CUfunction>(handle),
                         const_cast<void**>(parameters.begin()), nullptr);
}

Status prepare(Kernel& kernel) noexcept {
  if (const Status status = find(kernel); !status.ok()) return status;
  CUfunction function = nullptr;
  return driver().get_function(&function, kernel.handle.load());
}

Status upload(void* device, const void* host, std::size_t bytes, const Context& context) noexcept {
  return driver().upload(reinterpret_cast<CUdeviceptr>(device), host, bytes,
                         static_cast<CUstream>(context.stream));
}

Status count_processors(int& processors) noexcept {
  CUdevice device = 0;
  if (const Status status = driver().get_device(&device); !status.ok()) return status;
  return driver().get_attribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
}

}  // namespace cudaops::cuda
