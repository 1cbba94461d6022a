#include "elements/resize/metas.h"

#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <cmath>
#include <cstring>

namespace cudaops::resize {
namespace {

/// In pixels, on both sides.
Area moved_area(const Area& box, const ResizeStep& step) {
  const FrameShape& from = step.from;
  const Area area = step.mapping().apply({box.left / from.width, box.top / from.height,
                                          box.right / from.width, box.bottom / from.height});
  return {area.left * step.to.width, area.top * step.to.height, area.right * step.to.width,
          area.bottom * step.to.height};
}

/// Every pixel that it touches, within the picture. None if it is cropped away.
std::optional<Rect> moved_box(double x, double y, double width, double height,
                              const ResizeStep& step) {
  constexpr double kRoundingError = 1e-6;
  const Area area =
      moved_area({x, y, x + width, y + height}, step).grown(-kRoundingError, -kRoundingError);
  const Rect& place = step.place;
  const Area shown =
      area.intersection({1.0 * place.left, 1.0 * place.top, 1.0 * place.right, 1.0 * place.bottom});
  if (std::min(shown.width(), shown.height()) < -3 * kRoundingError ||
      (width > 0 && height > 0 && shown.empty()))
    return std::nullopt;
  return Rect{static_cast<int>(shown.left), static_cast<int>(shown.top),
              static_cast<int>(std::ceil(shown.right)), static_cast<int>(std::ceil(shown.bottom))};
}

bool move_region(GstVideoRegionOfInterestMeta& region, const ResizeStep& step) {
  // A detector's box that begins off the frame arrives as a very large place.
  const auto box =
      moved_box(static_cast<gint>(region.x), static_cast<gint>(region.y), region.w, region.h, step);
  if (box)
    std::tie(region.x, region.y, region.w, region.h) =
        std::tuple(box->left, box->top, box->width(), box->height());
  return box.has_value();
}

#ifdef CUDAOPS_ANALYTICS
/// The library has no way to move or remove an object, so its record is written where it lies. One
/// that is cropped away has no size.
void move_objects(GstAnalyticsRelationMeta* meta, const ResizeStep& step) {
  struct Record {
    GQuark label;
    std::array<gint, 4> box;
    gfloat angle;  ///< From 1.26. The location that is read is the upright box around it.
  };
  GstAnalyticsODMtd object;
  for (void* next = nullptr; gst_analytics_relation_meta_iterate(
           meta, &next, gst_analytics_od_mtd_get_mtd_type(), &object);) {
    auto& record = *static_cast<Record*>(gst_analytics_relation_meta_get_mtd_data(meta, object.id));
    gint x = 0;
    gint y = 0;
    gint width = 0;
    gint height = 0;
    gfloat confidence = 0;
    gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, &confidence);
    const Rect box = moved_box(x, y, width, height, step).value_or(Rect());
    record.box = {box.left, box.top, box.width(), box.height()};
    if (GST_CHECK_VERSION(1, 26, 0)) record.angle = 0;
  }
}
#endif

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
    int x = 0;
    int y = 0;
    guint width = 0;
    guint height = 0;
    gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
    if (width == 0 || height == 0 || !moved_box(x, y, width, height, step)) continue;
    const Area area = moved_area({1.0 * x, 1.0 * y, 1.0 * x + width, 1.0 * y + height}, step);
    const auto edge = [](double place) {
      return static_cast<int>(std::lround(std::clamp(place, -1e9, 1e9)));
    };
    GstVideoOverlayRectangle* copy = rotated_copy(rectangle, step.rotation);
    gst_video_overlay_rectangle_set_render_rectangle(
        copy, edge(area.left), edge(area.top), std::max(edge(area.right) - edge(area.left), 1),
        std::max(edge(area.bottom) - edge(area.top), 1));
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
    if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      return move_region(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), step);
    if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
      auto*& overlay = reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay;
      GstVideoOverlayComposition* other = moved(overlay, step);
      if (other != nullptr)
        gst_mini_object_replace(reinterpret_cast<GstMiniObject**>(&overlay),
                                GST_MINI_OBJECT_CAST(other));
      return other != nullptr;
    }
    if (std::strcmp(g_type_name(api), "GstAnalyticsRelationMetaAPI") == 0) {
#ifdef CUDAOPS_ANALYTICS
      move_objects(reinterpret_cast<GstAnalyticsRelationMeta*>(meta), step);
#endif
      // Otherwise cudaredact refuses it, as it could not if it were gone.
      return true;
    }
    return !gst_meta_api_type_has_tag(api,
                                      g_quark_from_static_string(GST_META_TAG_VIDEO_SIZE_STR)) &&
           !gst_meta_api_type_has_tag(
               api, g_quark_from_static_string(GST_META_TAG_VIDEO_ORIENTATION_STR));
  };
  remove_metas(frame, [&](GstMeta* meta) { return !keeps(meta); });
}

}  // namespace cudaops::resize
