// Making the frames of layers ready for a kernel, with as little work as possible.
#pragma once

#include "base/render/scalings.h"
#include "memory/job.h"

namespace cudaops {

/// Takes each frame through the stages that its View needs: choose the channel, upload the part
/// that shows, scale. What a stage has made is kept for as long as the content is in use. Scaling
/// is left to the kernel that draws, if that can do it, until a frame has proved to be held.
class Preparer {
 public:
  /// Fills in each layer's image, and its scaling if it still needs one.
  void prepare(Job& job, const Canvas& canvas, std::span<PlannedLayer> layers);

 private:
  /// One stage's output for one content.
  struct Product {
    std::uint64_t content = 0;  ///< 0: it stands for nothing.
    View view;
    bool keeps_clear = false;
    int uses = 0;
    Rect area;  ///< What `image` holds; empty until it is made.
    Image image;
    Scratch memory;
  };

  void prepare_one(Job& job, PlannedLayer& planned);
  Product& make_room(Shelf<Product>& shelf);
  Image fetch(Job& job, const PlannedLayer& planned, const Rect& area);
  void defer_scaling(Job& job, PlannedLayer& planned, const Image& shape);
  Image scale_stamp(Job& job, PlannedLayer planned, const Image& shape, Scratch& memory);
  Image scale(Job& job, const PlannedLayer& planned, const Image& shape, Scratch& memory);

  Scalings scalings_;
  Shelf<Product> uploaded_;
  Shelf<Product> scaled_;
  Scratch halfway_;

  // Of the current frame:
  std::span<const PlannedLayer> layers_;  ///< Those still to be prepared.
  bool keeps_clear_ = false;
  bool may_defer_scaling_ = false;
};

}  // namespace cudaops
