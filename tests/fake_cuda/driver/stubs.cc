// The calls that need no body. GStreamer will not load a driver that lacks one of its list.
#include "fake_cuda/driver/state.h"

// The assembler's name keeps these clear of the header's prototypes. It arrives as a string, since
// the header's macros would rename it on the way.
#define STUB(function, name, ...)                      \
  CUresult function() asm(name);                       \
  CUresult function() {                                \
    return fake_cuda::call(name, [] { __VA_ARGS__; }); \
  }

/// Succeeds, and leaves its outputs as they were.
#define IDLE(name) STUB(stub_##name, #name)
#define UNUSED(name)       \
  STUB(stub_##name, #name, \
       throw fake_cuda::Refusal{CUDA_ERROR_NOT_SUPPORTED, "the stand-in has no such call"})

// clang-format off
IDLE(cuCtxGetLimit)
IDLE(cuCtxSetLimit)
IDLE(cuDeviceCanAccessPeer)
IDLE(cuDeviceGetUuid)

UNUSED(cuCtxDisablePeerAccess)
UNUSED(cuCtxEnablePeerAccess)
UNUSED(cuCtxSynchronize)
UNUSED(cuGLGetDevices_v2)
UNUSED(cuGraphicsEGLRegisterImage)
UNUSED(cuGraphicsGLRegisterBuffer)
UNUSED(cuGraphicsGLRegisterImage)
UNUSED(cuGraphicsMapResources)
UNUSED(cuGraphicsResourceGetMappedEglFrame)
UNUSED(cuGraphicsResourceGetMappedPointer_v2)
UNUSED(cuGraphicsResourceSetMapFlags_v2)
UNUSED(cuGraphicsSubResourceGetMappedArray)
UNUSED(cuGraphicsUnmapResources)
UNUSED(cuGraphicsUnregisterResource)
UNUSED(cuIpcCloseMemHandle)
UNUSED(cuIpcGetEventHandle)
UNUSED(cuIpcGetMemHandle)
UNUSED(cuIpcOpenEventHandle)
UNUSED(cuIpcOpenMemHandle)
UNUSED(cuLaunchKernel)
UNUSED(cuMemcpyDtoDAsync_v2)
UNUSED(cuMemcpyDtoD_v2)
UNUSED(cuMemcpyDtoHAsync_v2)
UNUSED(cuMemcpyDtoH_v2)
UNUSED(cuMemcpyHtoD_v2)
UNUSED(cuMemsetD2D16Async)
UNUSED(cuMemsetD2D16_v2)
UNUSED(cuMemsetD2D32Async)
UNUSED(cuMemsetD2D32_v2)
UNUSED(cuMemsetD2D8Async)
UNUSED(cuMemsetD2D8_v2)
UNUSED(cuModuleGetFunction)
UNUSED(cuModuleLoadData)
UNUSED(cuModuleUnload)
UNUSED(cuTexObjectCreate)
UNUSED(cuTexObjectDestroy)
// clang-format on
