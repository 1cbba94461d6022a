// A detector's boxes, from the metas of a frame.
#pragma once

#include <unordered_map>

#include "elements/box_metas.h"
#include "elements/redact/fit.h"

namespace cudaops {

struct DetectionSettings {
  std::string labels;
  double min_confidence;
  bool invert;
};

class DetectionReader {
 public:
  /// `element` is warned of the first label that is left out. It may be null.
  explicit DetectionReader(GstElement* element) : element_(element) {}

  /// Holds for the calls of read() that follow.
  void set(const DetectionSettings& settings);
  /// Adds the boxes of a frame of the size `own`, as they lie on the main one. Throws for metas
  /// that this build cannot read.
  void read(GstBuffer* frame, const Image& own, const Fitting& fitting, std::vector<Area>& boxes);
  /// The same just as they were reported, with no allowance for doubt.
  void read_labelled(GstBuffer* frame, const Image& own, const Fitting& fitting,
                     std::vector<LabelledBox>& boxes);

 private:
  bool is_wanted(const LabelledBox& found);
  bool is_wanted(GQuark label);

  GstElement* element_;
  DetectionSettings settings_{};
  bool has_warned_ = false;
  std::vector<std::string> labels_;  ///< Empty for all.
  std::unordered_map<GQuark, std::string> folded_;
};

}  // namespace cudaops
