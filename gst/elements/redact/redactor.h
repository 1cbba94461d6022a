// Carries out a Redaction.
#pragma once

#include "base/render/renderer.h"
#include "elements/redact/outlines.h"

namespace cudaops {

/// Regions, and how to hide them.
struct Redaction {
  Style style;
  unsigned colour;  ///< SDR 0xRRGGBB.
  int block;        ///< A multiple of 4.
  double mask_threshold;
  bool inverts;                                   ///< Hides all else instead.
  std::vector<Box> boxes;                         ///< At most kMaxBoxes; none is empty.
  std::shared_ptr<const PolygonCoverage> shapes;  ///< Or null.
  std::optional<Item> mask;                       ///< It adds to those.
};

/// All that is read or written.
std::vector<Rect> damage_of(const Redaction& redaction, const Image& frame);

/// Lasts no longer than its device does.
class Redactor {
 public:
  void redact(Job& job, const Target& target, const VideoStream& video, const Redaction& redaction);

 private:
  using Shapes = std::shared_ptr<const PolygonCoverage>;
  /// Its content, how it is read, where it lies, its threshold, and whether that is inverted.
  using MaskKey = std::tuple<std::uint64_t, SourceOptions, Rect, double, bool>;

  const std::uint32_t* coverage_for(Job& job, const Image& frame, const Redaction& redaction);
  ThresholdArgs threshold(Job& job, const Redaction& redaction, int height);

  Renderer renderer_;
  Memo<Shapes, const std::uint32_t*> held_shapes_;
  Memo<MaskKey, ThresholdArgs> thresholded_;
  Memo<std::tuple<Shapes, std::optional<MaskKey>, bool, std::vector<Box>>, std::uint32_t*> joined_;
  Scratch shapes_;
  Scratch mask_bits_;
  Scratch coverage_;
  Scratch boxes_;
  Scratch sums_;
  Scratch means_;
};

}  // namespace cudaops
