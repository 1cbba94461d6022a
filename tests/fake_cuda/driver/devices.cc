// Devices, contexts, streams, events and kernels.
#include <cstdio>

#include "fake_cuda/driver/fatbin.h"
#include "fake_cuda/driver/state.h"

using namespace fake_cuda;

namespace {

void check_device(CUdevice device) {
  if (!state().initialized) throw Refusal{CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded"};
  if (device < 0 || device >= state().machine.devices) throw Refusal{CUDA_ERROR_INVALID_DEVICE};
}

int attribute_of(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return state().machine.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return state().machine.capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return 16;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
      return 512;
    default:
      return 0;
  }
}

/// A kernel's handle is the address of its entry here.
using Library = std::map<std::string, std::size_t>;

const Library::value_type& kernel_of(const void* handle) {
  for (const Library& library : state().libraries) {
    for (const auto& kernel : library) {
      if (&kernel == handle) return kernel;
    }
  }
  throw Refusal{CUDA_ERROR_INVALID_HANDLE, "that is no kernel"};
}

void load_into_context(const void* kernel) {
  current_context();
  kernel_of(kernel);
  if (state().machine.kernel_loading != CUDA_SUCCESS) throw Refusal{state().machine.kernel_loading};
}

void launch(CUfunction function, const CUlaunchConfig& config, void** extra) {
  load_into_context(function);
  if (extra == nullptr || extra[2] != CU_LAUNCH_PARAM_BUFFER_SIZE ||
      *static_cast<const std::size_t*>(extra[3]) != kernel_of(function).second) {
    throw Refusal{CUDA_ERROR_INVALID_VALUE, "the arguments are not of the kernel's size"};
  }
  state().launched.insert(kernel_of(function).first);
  const unsigned threads = config.blockDimX * config.blockDimY * config.blockDimZ;
  if (config.gridDimX - 1 >= INT32_MAX || config.gridDimY - 1 >= UINT16_MAX ||
      config.gridDimZ - 1 >= UINT16_MAX || threads - 1 >= 1024) {
    throw Refusal{CUDA_ERROR_INVALID_VALUE, "the grid or block is empty or too large"};
  }
  enqueue(config.hStream, [] {});
  ++state().counts.launches;
  state().counts.last_launch_device = find(Kind::kContext, current_context()).device;
}

}  // namespace

extern "C" {

CUresult cuGetErrorName(CUresult error, const char** name) {
#define NAME(constant) \
  { constant, #constant }
  static const std::map<CUresult, const char*> names{NAME(CUDA_ERROR_INVALID_CONTEXT),
                                                     NAME(CUDA_ERROR_INVALID_DEVICE),
                                                     NAME(CUDA_ERROR_INVALID_HANDLE),
                                                     NAME(CUDA_ERROR_INVALID_IMAGE),
                                                     NAME(CUDA_ERROR_INVALID_VALUE),
                                                     NAME(CUDA_ERROR_LAUNCH_FAILED),
                                                     NAME(CUDA_ERROR_NO_DEVICE),
                                                     NAME(CUDA_ERROR_NO_BINARY_FOR_GPU),
                                                     NAME(CUDA_ERROR_OUT_OF_MEMORY),
                                                     NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION),
                                                     NAME(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)};
  *name = names.contains(error) ? names.at(error) : nullptr;
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** text) { return cuGetErrorName(error, text); }

CUresult cuInit(unsigned /*flags*/) {
  // Once it has succeeded it cannot fail.
  if (const std::scoped_lock lock(state().mutex); state().initialized) return CUDA_SUCCESS;
  return call("cuInit", [] { state().initialized = true; });
}

CUresult cuDriverGetVersion(int* version) {
  const std::scoped_lock lock(state().mutex);
  *version = state().machine.driver_version;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return call("cuDeviceGetCount", [&] { *count = state().machine.devices; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call("cuDeviceGet", [&] { check_device(*device = ordinal); });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return call("cuDeviceGetName", [&] { (void)std::snprintf(name, size, "Stand-in %d", device); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call("cuDeviceGetAttribute", [&] {
    check_device(device);
    *value = attribute_of(attribute);
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return call("cuCtxCreate", [&] {
    check_device(device);
    *context = reinterpret_cast<CUcontext>(make(Kind::kContext));
    find(Kind::kContext, *context).device = device;
    context_stack().push_back(*context);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call("cuDevicePrimaryCtxRetain", [&] {
    check_device(device);
    static auto& primary = *new std::map<CUdevice, CUcontext>;
    if (!primary.contains(device))
      primary[device] = reinterpret_cast<CUcontext>(make(Kind::kContext));
    find(Kind::kContext, *context = primary[device]).device = device;
  });
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  return release("cuCtxDestroy", [&] {
    finish(context, nullptr);
    destroy(Kind::kContext, context);
    std::erase(context_stack(), context);
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return call("cuCtxPushCurrent", [&] {
    find(Kind::kContext, context);
    context_stack().push_back(context);
  });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  return release("cuCtxPopCurrent", [&] {
    CUcontext popped = current_context();
    context_stack().pop_back();
    if (context != nullptr) *context = popped;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call("cuCtxGetDevice", [&] { *device = find(Kind::kContext, current_context()).device; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call("cuStreamCreate", [&] {
    if (flags != CU_STREAM_DEFAULT) {
      throw Refusal{CUDA_ERROR_INVALID_VALUE, "it would race with the default stream"};
    }
    *stream = reinterpret_cast<CUstream>(make(Kind::kStream));
  });
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return release("cuStreamDestroy", [&] { destroy(Kind::kStream, stream); });
}

// The name that GStreamer 1.22 asks for.
#undef cuStreamDestroy
CUresult cuStreamDestroy(CUstream stream) { return cuStreamDestroy_v2(stream); }

// A wait that fails has still seen the work end, if only in failure.
CUresult cuStreamSynchronize(CUstream stream) {
  return release("cuStreamSynchronize", [&] {
    finish(stream != nullptr ? find(Kind::kStream, stream).context : current_context(), stream);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return call("cuEventCreate", [&] { *event = reinterpret_cast<CUevent>(make(Kind::kEvent)); });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return release("cuEventDestroy", [&] { destroy(Kind::kEvent, event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call("cuEventRecord", [&] {
    Resource& mark = find(Kind::kEvent, event);
    mark.stream = stream;
    mark.ticket = state().last_ticket;
  });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return call("cuCtxRecordEvent", [&] {
    Resource& mark = find(Kind::kEvent, event);
    if (mark.context != context)
      throw Refusal{CUDA_ERROR_INVALID_HANDLE, "it is another context's"};
    mark.stream = nullptr;
    mark.ticket = state().last_ticket;
  });
}

CUresult cuStreamWaitEvent(CUstream /*stream*/, CUevent event, unsigned /*flags*/) {
  return cuEventSynchronize(event);
}

CUresult cuEventSynchronize(CUevent event) {
  return release("cuEventSynchronize", [&] {
    const Resource& mark = find(Kind::kEvent, event);
    finish(mark.context, mark.stream, mark.ticket);
  });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* code, CUjit_option*, void**, unsigned,
                           CUlibraryOption*, void**, unsigned) {
  return call("cuLibraryLoadData", [&] {
    Library& loaded = state().libraries.emplace_back(kernels_in(code));
    if (loaded.empty()) throw Refusal{CUDA_ERROR_INVALID_IMAGE, "that is no fatbin with kernels"};
    *library = reinterpret_cast<CUlibrary>(&loaded);
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return call("cuLibraryGetKernel", [&] {
    Library& kernels = *reinterpret_cast<Library*>(library);
    if (!kernels.contains(name))
      throw Refusal{CUDA_ERROR_NOT_FOUND, "the fatbin has no such kernel"};
    *kernel = reinterpret_cast<CUkernel>(&*kernels.find(name));
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return call("cuKernelGetFunction", [&] {
    load_into_context(kernel);
    *function = reinterpret_cast<CUfunction>(kernel);
  });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute /*attribute*/, CUkernel /*kernel*/,
                              CUdevice device) {
  return call("cuKernelGetAttribute", [&] {
    check_device(device);
    // What is asked for is the compute capability that the code was made for.
    *value = 90;
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** /*parameters*/,
                          void** extra) {
  return call("cuLaunchKernelEx", [&] { launch(function, *config, extra); });
}

}  // extern "C"
