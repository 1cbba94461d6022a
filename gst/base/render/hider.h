// Carries out a Hiding.
#pragma once

#include "base/render/stages.h"

namespace cudaops {

/// Whether no sample of the frame is left as it was.
bool hides_all(const Hiding& hiding, const Rect& frame);

/// All that is read or written, for Plan::changed.
std::vector<Rect> areas_touched(const Hiding& hiding, bool has_mask, const Image& frame);

class Hider {
 public:
  /// Writes only what is hidden. `mask` may be null.
  void hide(Job& job, const Canvas& canvas, const VideoStream& video, const Hiding& hiding,
            const PlannedLayer* mask);

 private:
  /// What `marks_` were made of.
  struct Marking {
    std::uint64_t content;
    View view;
    Rect area;
    double threshold;
    bool inverts;

    bool operator==(const Marking&) const = default;
  };

  /// What `stencil_` was made of.
  struct Recipe {
    std::shared_ptr<const Shapes> shapes;
    std::optional<Marking> marking;
    bool inverts;
    std::vector<Box> boxes;

    bool operator==(const Recipe&) const = default;
  };

  const std::uint32_t* stencil_for(Job& job, const VideoStream& video, const Hiding& hiding,
                                   const PlannedLayer* mask);
  void hold_shapes(Engine& engine, const std::shared_ptr<const Shapes>& shapes);
  void mark(Job& job, const PlannedLayer& mask, const Marking& marking, int height);
  float* means_for(Engine& engine, const Veil& veil);

  Products products_;
  std::shared_ptr<const Shapes> held_shapes_;
  std::optional<Marking> marking_;
  std::optional<Recipe> recipe_;
  StencilPlan parts_{};
  Scratch shapes_;
  Scratch marks_;
  Scratch stencil_;
  Scratch boxes_;
  Scratch sums_;
  Scratch means_;
  std::size_t cleared_means_ = 0;
};

}  // namespace cudaops
