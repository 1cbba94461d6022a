// What an application asks of cudaredact.
#pragma once

#include "elements/redact/detections.h"
#include "elements/redact/outlines.h"

namespace cudaops {

struct RedactSettings : DetectionSettings {
  std::shared_ptr<const Regions> regions;  ///< Null if unset.
  bool require_source;
  Style style;
  unsigned colour;
  int block_size;
  double margin;
  guint64 hold;
  guint64 look_ahead;
  std::optional<double> mask_threshold;
  std::optional<bool> upright;

  Partly partly() const { return invert ? Partly::kNotCovered : Partly::kCovered; }
};

}  // namespace cudaops
