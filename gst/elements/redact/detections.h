// A detector's boxes, from the metas of a frame.
#pragma once

#include <unordered_map>

#include "elements/redact/outlines.h"

namespace cudaops {

struct DetectionSettings {
  std::string labels;
  double min_confidence;
  double margin;
};

class DetectionReader {
 public:
  /// Holds for the calls of read() that follow.
  void set(const DetectionSettings& settings, Partly partly);
  /// Adds the boxes of a frame of the size `own`, as they lie on one of the size `main`.
  /// Throws for metas that this build cannot read.
  void read(GstBuffer* frame, const Image& own, const Image& main, std::vector<Box>& boxes);

 private:
  struct Detection {
    GQuark label;
    double confidence;  ///< NaN if it states none.
    double x;
    double y;
    double width;
    double height;
  };

  template <typename Visit>
  static void for_each_detection(GstBuffer* frame, Visit visit);
  bool is_wanted(GQuark label);

  DetectionSettings settings_{};
  Partly partly_ = Partly::kCovered;
  std::vector<std::string> labels_;  ///< Empty for all.
  std::unordered_map<GQuark, bool> verdicts_;
};

}  // namespace cudaops
