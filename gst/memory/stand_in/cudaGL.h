// GStreamer's CUDA headers include cudaGL.h for one type. The toolkit's own would need OpenGL's
// headers, which nothing here uses.
#pragma once

enum CUGLDeviceList { CU_GL_DEVICE_LIST_ALL = 1 };
