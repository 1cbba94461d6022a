#include "elements/redact/detections.h"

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

}  // namespace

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
    post_warning(element_, "Detections labelled \"", name, "\" are not among the labels, and so ",
                 settings_.invert ? "stay hidden." : "are not hidden.");
  }
  return false;
}

bool DetectionReader::is_wanted(const LabelledBox& found) {
  // As floats, in which 0.7 is less than it is as a double.
  const auto least = static_cast<float>(settings_.min_confidence);
  const bool is_sure = std::isnan(found.confidence) ? !settings_.invert
                                                    : static_cast<float>(found.confidence) >= least;
  return (least <= 0 || is_sure) && is_wanted(found.label);
}

void DetectionReader::read_labelled(GstBuffer* frame, const Image& own, const Fitting& fitting,
                                    std::vector<LabelledBox>& boxes) {
  for_each_box(frame, [&](const LabelledBox& found) {
    const Area part = in_fractions(found.area, own.width, own.height);
    if (!part.empty() && is_wanted(found))
      boxes.push_back({fitting.apply(part), found.label, found.confidence});
  });
}

void DetectionReader::read(GstBuffer* frame, const Image& own, const Fitting& fitting,
                           std::vector<Area>& boxes) {
  const double doubt = fitting.is_exact ? 0 : settings_.invert ? -1 : 1;
  for_each_box(frame, [&](const LabelledBox& found) {
    if (!is_wanted(found)) return;
    const Area box = found.area.grown(doubt, doubt);
    if (found.area.empty() || box.empty()) return;
    Area part = in_fractions(box, own.width, own.height);
    // A border shows nothing of the video, and so cannot vouch for it.
    if (settings_.invert) part = part.intersection(fitting.picture);
    if (!part.empty()) boxes.push_back(fitting.apply(part));
  });
}

}  // namespace cudaops
