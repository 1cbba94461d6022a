#include "elements/redact/detections.h"

#ifdef CUDAOPS_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <cmath>
#include <sstream>
#include <utility>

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

void DetectionReader::set(const DetectionSettings& settings) {
  if (settings.labels != settings_.labels) {
    labels_.clear();
    has_warned_ = false;
    std::string words = settings.labels;
    std::ranges::replace(words, ';', ',');
    std::istringstream list(words);
    for (std::string label; std::getline(list, label, ',');) {
      const std::string name = folded(label);
      if (!name.empty()) labels_.push_back(name);
    }
    if (std::ranges::count(labels_, "all") + std::ranges::count(labels_, "*") != 0) labels_.clear();
  }
  settings_ = settings;
}

/// What has no label is hidden, and so with `invert` is not wanted.
bool DetectionReader::is_wanted(GQuark label) {
  if (labels_.empty()) return true;
  const auto [known, is_new] = folded_.try_emplace(label);
  if (is_new) known->second = label != 0 ? folded(g_quark_to_string(label)) : "";
  const std::string& name = known->second;
  if (name.empty()) return !settings_.invert;
  if (std::ranges::count(labels_, name) != 0) return true;
  if (element_ != nullptr && !std::exchange(has_warned_, true)) {
    post_warning(element_,
                 text("Detections labelled \"", name, "\" are not among the labels, and so ",
                      settings_.invert ? "stay hidden." : "are not hidden."));
  }
  return false;
}

bool DetectionReader::is_wanted(const Detection& found) {
  // As floats, in which 0.7 is less than it is as a double.
  const auto least = static_cast<float>(settings_.min_confidence);
  const bool is_sure = std::isnan(found.confidence) ? !settings_.invert
                                                    : static_cast<float>(found.confidence) >= least;
  return (least <= 0 || is_sure) && is_wanted(found.label);
}

void DetectionReader::read_labelled(GstBuffer* frame, const Image& own, const Fitting& fitting,
                                    std::vector<LabelledBox>& boxes) {
  for_each_detection(frame, [&](const Detection& found) {
    const auto [left, right] = std::minmax({found.x, found.x + found.width});
    const auto [top, bottom] = std::minmax({found.y, found.y + found.height});
    const Area part{left / own.width, top / own.height, right / own.width, bottom / own.height};
    if (!part.empty() && is_wanted(found))
      boxes.push_back({fitting.apply(part), found.label, found.confidence});
  });
}

void DetectionReader::read(GstBuffer* frame, const Image& own, const Fitting& fitting,
                           std::vector<Area>& boxes) {
  const double doubt = fitting.is_exact ? 0 : settings_.invert ? -1 : 1;
  for_each_detection(frame, [&](const Detection& found) {
    if (!is_wanted(found)) return;
    const auto [left, right] = std::minmax({found.x, found.x + found.width});
    const auto [top, bottom] = std::minmax({found.y, found.y + found.height});
    const Area box = Area{left, top, right, bottom}.grown(doubt, doubt);
    if (left == right || top == bottom || box.width() <= 0 || box.height() <= 0) return;
    Area part{box.left / own.width, box.top / own.height, box.right / own.width,
              box.bottom / own.height};
    // A border shows nothing of the video, and so cannot vouch for it.
    if (settings_.invert) part = part.intersection(fitting.picture);
    if (!part.empty()) boxes.push_back(fitting.apply(part));
  });
}

}  // namespace cudaops
