// Overlay compositions for tests.
#pragma once

#include "elements/buffers.h"
#include "reference/pixels.h"

namespace test {

using Composition = std::unique_ptr<GstVideoOverlayComposition, cudaops::MiniObjectUnref>;

/// A rectangle for each layer, which is BGRA or AYUV. It has the layer's place, size, alpha and
/// mode.
inline Composition composition_of(const std::vector<reference::Layer>& layers) {
  Composition composition(gst_video_overlay_composition_new(nullptr));
  for (const reference::Layer& layer : layers) {
    const Picture& picture = layer.picture;
    const BufferRef pixels = to_buffer(picture);
    if (gst_buffer_get_video_meta(pixels.get()) == nullptr) {
      gst_buffer_add_video_meta(pixels.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                GST_VIDEO_INFO_FORMAT(&picture.info()), picture.width(),
                                picture.height());
    }
    GstVideoOverlayRectangle* rectangle = gst_video_overlay_rectangle_new_raw(
        pixels.get(), layer.x, layer.y, layer.width != 0 ? layer.width : picture.width(),
        layer.height != 0 ? layer.height : picture.height(),
        layer.mode == "premultiplied" ? GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA
                                      : GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
    gst_video_overlay_rectangle_set_global_alpha(rectangle, static_cast<float>(layer.alpha));
    gst_video_overlay_composition_add_rectangle(composition.get(), rectangle);
    gst_video_overlay_rectangle_unref(rectangle);
  }
  return composition;
}

/// For Rig::set_dresser.
inline auto attaching(const Composition& composition) {
  return [&composition](GstBuffer* frame) {
    gst_buffer_add_video_overlay_composition_meta(frame, composition.get());
  };
}

}  // namespace test
