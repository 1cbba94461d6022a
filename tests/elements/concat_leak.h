// concat leaks a frame that meets a flush or a stop on its way in, up to GStreamer 1.28 at least.
#pragma once

#include <gst/gst.h>

namespace test {

/// Frees those frames alone, so that any other leak still shows. For a concat with one sink pad.
void plug_leak_of(GstElement* concat);

}  // namespace test
