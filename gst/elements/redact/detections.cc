#include "elements/redact/detections.h"

#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <cmath>
#include <sstream>

#include "support/error.h"

namespace cudaops {
namespace {

std::string folded(std::string_view label) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its length goes with it.
  const std::string valid = take_string(g_utf8_make_valid(label.data(), std::ssize(label)));
  return take_string(g_strstrip(g_utf8_casefold(valid.c_str(), -1)));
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

}  // namespace

template <typename Visit>
void DetectionReader::for_each_detection(GstBuffer* frame, Visit visit) {
  const GType region_api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  void* state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(frame, &state)) {
    if (meta->info->api == region_api) {
      const auto& region = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
      // A detector's box that begins off the frame arrives as a very large place.
      const auto place = [](guint value) -> double { return static_cast<gint>(value); };
      visit(Detection{region.roi_type, confidence_of(region), place(region.x), place(region.y),
                      static_cast<double>(region.w), static_cast<double>(region.h)});
      continue;
    }
    if (g_strcmp0(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI") != 0) continue;
#ifdef CUDAOPS_ANALYTICS
    GstAnalyticsODMtd object;
    for (void* next = nullptr; gst_analytics_relation_meta_iterate(
             reinterpret_cast<GstAnalyticsRelationMeta*>(meta), &next,
             gst_analytics_od_mtd_get_mtd_type(), &object);) {
      gint x = 0;
      gint y = 0;
      gint width = 0;
      gint height = 0;
      gfloat confidence = 0;
      gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, &confidence);
      visit(Detection{gst_analytics_od_mtd_get_obj_type(&object), confidence < 0 ? NAN : confidence,
                      1.0 * x, 1.0 * y, 1.0 * width, 1.0 * height});
    }
#else
    throw Error(GST_STREAM_ERROR_NOT_IMPLEMENTED,
                "A frame has an analytics meta, and the plugin was built without "
                "gstreamer-analytics-1.0. Build it again where that is installed.");
#endif
  }
}

void DetectionReader::set(const DetectionSettings& settings, Partly partly) {
  if (settings.labels != settings_.labels) {
    labels_.clear();
    verdicts_.clear();
    std::istringstream list(settings.labels);
    for (std::string label; std::getline(list, label, ',');) {
      const std::string name = folded(label);
      if (!name.empty()) labels_.push_back(name);
    }
    if (std::ranges::count(labels_, "all") != 0) labels_.clear();
  }
  settings_ = settings;
  partly_ = partly;
}

bool DetectionReader::is_wanted(GQuark label) {
  if (labels_.empty() || label == 0) return true;
  const auto [verdict, is_new] = verdicts_.try_emplace(label);
  if (is_new) {
    const std::string name = folded(g_quark_to_string(label));
    verdict->second = name.empty() || std::ranges::count(labels_, name) != 0;
  }
  return verdict->second;
}

void DetectionReader::read(GstBuffer* frame, const Image& own, const Image& main,
                           std::vector<Box>& boxes) {
  const double across = 1.0 * main.width / own.width;
  const double down = 1.0 * main.height / own.height;
  const double margin = settings_.margin;
  // As floats, in which 0.7 is less than it is as a double.
  const auto least = static_cast<float>(settings_.min_confidence);
  for_each_detection(frame, [&](const Detection& found) {
    if ((least > 0 && static_cast<float>(found.confidence) < least) || !is_wanted(found.label))
      return;
    const auto corner = [&](double share) {
      return Point{(found.x + share * found.width) * across,
                   (found.y + share * found.height) * down};
    };
    add_box(corner(-margin), corner(1 + margin), main.width, main.height, partly_, boxes);
  });
}

}  // namespace cudaops
