#include "elements/resize/metas.h"

#include <cmath>
#include <cstring>

#include "elements/box_metas.h"

namespace cudaops::resize {
namespace {

/// In pixels, on both sides.
Area moved_area(const Area& box, const ResizeStep& step) {
  const Area area = step.mapping().apply(in_fractions(box, step.from.width, step.from.height));
  return area.mapped(std::multiplies(), step.to.width, step.to.height);
}

/// Every pixel that it touches, within the picture. None if it is cropped away.
std::optional<Rect> moved_box(const Area& box, const ResizeStep& step) {
  constexpr double kRoundingError = 1e-6;
  const Area shown = moved_area(box, step)
                         .grown(-kRoundingError, -kRoundingError)
                         .intersection(step.place.as<double>());
  if (std::min(shown.width(), shown.height()) < -3 * kRoundingError ||
      (!box.empty() && shown.empty()))
    return std::nullopt;
  return Rect{static_cast<int>(shown.left), static_cast<int>(shown.top),
              static_cast<int>(std::ceil(shown.right)), static_cast<int>(std::ceil(shown.bottom))};
}

GstVideoOverlayRectangle* rotated_copy(GstVideoOverlayRectangle* rectangle, Orientation rotation) {
  if (!rotation.rotates()) return gst_video_overlay_rectangle_copy(rectangle);
  const auto flags =
      static_cast<GstVideoOverlayFormatFlags>(gst_video_overlay_rectangle_get_flags(rectangle) |
                                              GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
  GstBuffer* pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw(rectangle, flags);
  const GstVideoMeta& meta = *gst_buffer_get_video_meta(pixels);
  const auto [width, height] =
      rotation.size<int>(static_cast<int>(meta.width), static_cast<int>(meta.height));
  constexpr gsize kPixel = 4;
  const gsize size = kPixel * width * height;
  auto* bytes = static_cast<std::uint8_t*>(g_malloc0(size));
  const BufferRef rotated(gst_buffer_new_wrapped(bytes, size));
  if (GstMapInfo map; gst_buffer_map(pixels, &map, GST_MAP_READ)) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x, bytes += kPixel) {
        const Rect from = rotation.inverse().apply(Rect{x, y, x + 1, y + 1}, width, height);
        const gsize at =
            meta.offset[0] + static_cast<gsize>(from.top) * meta.stride[0] + kPixel * from.left;
        if (at + kPixel <= map.size) std::memcpy(bytes, map.data + at, kPixel);
      }
    }
    gst_buffer_unmap(pixels, &map);
  }
  gst_buffer_add_video_meta(rotated.get(), GST_VIDEO_FRAME_FLAG_NONE, meta.format, width, height);
  GstVideoOverlayRectangle* copy = gst_video_overlay_rectangle_new_raw(
      rotated.get(), 0, 0, width, height, gst_video_overlay_rectangle_get_flags(rectangle));
  gst_video_overlay_rectangle_set_global_alpha(
      copy, gst_video_overlay_rectangle_get_global_alpha(rectangle));
  return copy;
}

}  // namespace

GstVideoOverlayComposition* MetaMover::moved(GstVideoOverlayComposition* overlay,
                                             const ResizeStep& step) {
  constexpr std::size_t kMostKept = 8;
  const std::tuple now{step.crop, step.rotation, step.place};
  if (std::exchange(overlays_step_, now) != now || overlays_.size() > kMostKept) overlays_.clear();
  for (const auto& [before, after] : overlays_) {
    if (before.get() == overlay) return after.get();
  }
  CompositionRef result;
  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(overlay); ++i) {
    GstVideoOverlayRectangle* rectangle = gst_video_overlay_composition_get_rectangle(overlay, i);
    const Area box = render_area_of(rectangle);
    if (box.empty() || !moved_box(box, step)) continue;
    const Rect area = in_pixels(moved_area(box, step));
    GstVideoOverlayRectangle* copy = rotated_copy(rectangle, step.rotation);
    gst_video_overlay_rectangle_set_render_rectangle(
        copy, area.left, area.top, std::max(area.width(), 1), std::max(area.height(), 1));
    if (!result) result.reset(gst_video_overlay_composition_new(nullptr));
    gst_video_overlay_composition_add_rectangle(result.get(), copy);
    gst_video_overlay_rectangle_unref(copy);
  }
  return overlays_.emplace_back(gst_video_overlay_composition_ref(overlay), std::move(result))
      .second.get();
}

void MetaMover::move(GstBuffer* frame, const ResizeStep& step) {
  const auto keeps = [&](GstMeta* meta) {
    const GType api = meta->info->api;
    if (api == GST_VIDEO_META_API_TYPE) return true;
    if (holds_boxes(*meta))
      return move_boxes(meta, [&](const Area& box) { return moved_box(box, step); });
    if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
      auto*& overlay = reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay;
      GstVideoOverlayComposition* other = moved(overlay, step);
      if (other != nullptr)
        gst_mini_object_replace(reinterpret_cast<GstMiniObject**>(&overlay),
                                GST_MINI_OBJECT_CAST(other));
      return other != nullptr;
    }
    return !gst_meta_api_type_has_tag(api,
                                      g_quark_from_static_string(GST_META_TAG_VIDEO_SIZE_STR)) &&
           !gst_meta_api_type_has_tag(
               api, g_quark_from_static_string(GST_META_TAG_VIDEO_ORIENTATION_STR));
  };
  remove_metas(frame, [&](GstMeta* meta) { return !keeps(meta); });
}

}  // namespace cudaops::resize
