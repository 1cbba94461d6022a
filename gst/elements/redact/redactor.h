// Carries out a Redaction.
#pragma once

#include "base/render/stages.h"

namespace cudaops {

/// Whether no sample of the frame is left as it was.
bool hides_all(const Redaction& redaction, const Rect& frame);

/// All that is read or written, for Plan::changed.
std::vector<Rect> areas_touched(const Redaction& redaction, bool has_mask, const Image& frame);

class Redactor {
 public:
  /// Writes only what is hidden. `mask` may be null.
  void hide(Job& job, const Target& target, const VideoStream& video, const Redaction& redaction,
            const PlannedLayer* mask);

 private:
  /// What `mask_bits_` were made of.
  struct Marking {
    std::uint64_t content;
    View view;
    Rect area;
    double threshold;
    bool inverts;

    bool operator==(const Marking&) const = default;
  };

  /// What `coverage_` was made of.
  struct Recipe {
    std::shared_ptr<const PolygonCoverage> shapes;
    std::optional<Marking> marking;
    bool inverts;
    std::vector<Box> boxes;

    bool operator==(const Recipe&) const = default;
  };

  const std::uint32_t* coverage_for(Job& job, const VideoStream& video, const Redaction& redaction,
                                    const PlannedLayer* mask);
  void hold_shapes(DeviceContext& device, const std::shared_ptr<const PolygonCoverage>& shapes);
  void mark(Job& job, const PlannedLayer& mask, const Marking& marking, int height);
  float* means_for(DeviceContext& device, const RedactParams& params);

  Products products_;
  std::shared_ptr<const PolygonCoverage> held_shapes_;
  std::optional<Marking> marking_;
  std::optional<Recipe> recipe_;
  CoverageParams parts_{};
  Scratch shapes_;
  Scratch mask_bits_;
  Scratch coverage_;
  Scratch boxes_;
  Scratch sums_;
  Scratch means_;
  std::size_t cleared_means_ = 0;
};

}  // namespace cudaops
