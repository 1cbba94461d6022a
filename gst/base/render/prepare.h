// Making the frames of layers ready for a kernel, with as little work as possible.
#pragma once

#include <list>

#include "base/render/plan.h"
#include "memory/job.h"

namespace cudaops {

/// Takes each frame through the stages that its View needs: choose the channel, upload the part
/// that shows, scale. What a stage has made is kept for as long as the content is in use.
class Preparer {
 public:
  /// Fills in each layer's image, and moves the layer to suit it.
  void prepare(Job& job, std::span<PlannedLayer> layers);

 private:
  /// One stage's output for one content.
  struct Product {
    std::uint64_t content = 0;  ///< 0: it holds nothing.
    View view;
    Rect area;
    Image image;
    Scratch memory;
    std::uint64_t last_used = 0;
  };

  /// A stage's products. A list, as they are held by reference while others are added.
  class Shelf {
   public:
    template <typename Matches>
    Product* find(std::uint64_t now, Matches matches);
    /// An empty product, if possible in the memory of one that no layer in `wanted` can use.
    Product& make_room(std::uint64_t now, std::span<const PlannedLayer> wanted);
    void forget_old(std::uint64_t now);

   private:
    std::list<Product> products_;
  };

  void prepare_one(Job& job, PlannedLayer& planned);
  Image fetch(Job& job, const PlannedLayer& planned, const Rect& area);

  Shelf uploaded_;
  Shelf scaled_;
  std::span<const PlannedLayer> layers_;  ///< Those still to be prepared.
  std::uint64_t now_ = 0;                 ///< Counts the calls of prepare().
};

}  // namespace cudaops
