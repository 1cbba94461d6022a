#include "elements/box_metas.h"

#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <cmath>

#include "support/error.h"

namespace cudaops {
namespace {

bool is_region(const GstMeta& meta) {
  return meta.info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

/// By its name, as the library may be absent.
bool is_analytics(const GstMeta& meta) {
  return g_strcmp0(g_type_name(meta.info->api), "GstAnalyticsRelationMetaAPI") == 0;
}

/// A size may be negative.
Area area_at(double x, double y, double width, double height) {
  const auto [left, right] = std::minmax({x, x + width});
  const auto [top, bottom] = std::minmax({y, y + height});
  return {left, top, right, bottom};
}

/// A detector's box that begins off the frame arrives as a very large place.
Area area_of_region(const GstVideoRegionOfInterestMeta& region) {
  return area_at(static_cast<gint>(region.x), static_cast<gint>(region.y), region.w, region.h);
}

/// Detectors put it among the meta's parameters, under a name of their own.
double confidence_of(const GstVideoRegionOfInterestMeta& meta) {
  double most = NAN;
  for (const GList* item = meta.params; item != nullptr; item = item->next) {
    const GValue* stated = gst_structure_get_value(GST_STRUCTURE(item->data), "confidence");
    if (G_VALUE_HOLDS_DOUBLE(stated)) most = std::fmax(most, g_value_get_double(stated));
    if (G_VALUE_HOLDS_FLOAT(stated)) most = std::fmax(most, g_value_get_float(stated));
  }
  return most;
}

#ifdef CUDAOPS_ANALYTICS
/// Calls visit(box, id).
template <typename Visit>
void for_each_object(GstAnalyticsRelationMeta* meta, Visit visit) {
  GstAnalyticsODMtd object;
  for (void* next = nullptr; gst_analytics_relation_meta_iterate(
           meta, &next, gst_analytics_od_mtd_get_mtd_type(), &object);) {
    gint x = 0;
    gint y = 0;
    gint width = 0;
    gint height = 0;
    gfloat confidence = 0;
    gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, &confidence);
    visit(LabelledBox{area_at(x, y, width, height), gst_analytics_od_mtd_get_obj_type(&object),
                      confidence < 0 ? NAN : confidence},
          object.id);
  }
}

/// The library has no way to move or remove an object, so its record is written where it lies.
void set_object_box(GstAnalyticsRelationMeta* meta, guint id, const Rect& box) {
  struct Record {
    GQuark label;
    std::array<gint, 4> box;
    gfloat angle;  ///< From 1.26. The location that is read is the upright box around it.
  };
  auto& record = *static_cast<Record*>(gst_analytics_relation_meta_get_mtd_data(meta, id));
  record.box = {box.left, box.top, box.width(), box.height()};
  if (GST_CHECK_VERSION(1, 26, 0)) record.angle = 0;
}
#endif

}  // namespace

void for_each_box(GstBuffer* frame, const std::function<void(const LabelledBox&)>& visit) {
  void* state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(frame, &state)) {
    if (is_region(*meta)) {
      const auto& region = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      visit({area_of_region(region), region.roi_type, confidence_of(region)});
    } else if (is_analytics(*meta)) {
#ifdef CUDAOPS_ANALYTICS
      for_each_object(reinterpret_cast<GstAnalyticsRelationMeta*>(meta),
                      [&](const LabelledBox& box, guint /*id*/) { visit(box); });
#else
      throw Error(GST_STREAM_ERROR_NOT_IMPLEMENTED,
                  "A frame has an analytics meta, and the plugin was built without "
                  "gstreamer-analytics-1.0. Build it again where that is installed.");
#endif
    }
  }
}

Area render_area_of(GstVideoOverlayRectangle* rectangle) {
  int x = 0;
  int y = 0;
  guint width = 0;
  guint height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(rectangle, &x, &y, &width, &height);
  return area_at(x, y, width, height);
}

bool holds_boxes(const GstMeta& meta) { return is_region(meta) || is_analytics(meta); }

bool move_boxes(GstMeta* meta, const std::function<std::optional<Rect>(const Area&)>& moved) {
  if (is_region(*meta)) {
    auto& region = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const std::optional<Rect> box = moved(area_of_region(region));
    if (box)
      std::tie(region.x, region.y, region.w, region.h) =
          std::tuple(box->left, box->top, box->width(), box->height());
    return box.has_value();
  }
#ifdef CUDAOPS_ANALYTICS
  auto* objects = reinterpret_cast<GstAnalyticsRelationMeta*>(meta);
  for_each_object(objects, [&](const LabelledBox& box, guint id) {
    // One that is taken away has no size.
    set_object_box(objects, id, moved(box.area).value_or(Rect()));
  });
#endif
  // Otherwise cudaredact refuses it, as it could not if it were gone.
  return true;
}

}  // namespace cudaops
