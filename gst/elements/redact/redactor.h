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

  /// What `mask_bits_` were made of.
  struct MaskKey {
    std::uint64_t content;
    SourceOptions options;
    Rect area;
    double threshold;
    bool inverts;

    bool operator==(const MaskKey&) const = default;
  };

  /// What `coverage_` was made of.
  struct CoverageKey {
    Shapes shapes;
    std::optional<MaskKey> mask;
    bool inverts;
    std::vector<Box> boxes;

    bool operator==(const CoverageKey&) const = default;
  };

  const std::uint32_t* coverage_for(Job& job, const Image& frame, const Redaction& redaction);
  ThresholdArgs threshold(Job& job, const Redaction& redaction, int height);

  Renderer renderer_;
  Memo<Shapes, const std::uint32_t*> held_shapes_;
  Memo<MaskKey, ThresholdArgs> thresholded_;
  Memo<CoverageKey, std::uint32_t*> joined_;
  Scratch shapes_;
  Scratch mask_bits_;
  Scratch coverage_;
  Scratch boxes_;
  Scratch sums_;
  Scratch means_;
};

}  // namespace cudaops
