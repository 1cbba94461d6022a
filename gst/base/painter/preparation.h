// Making a mask's or layer's frame ready for a kernel: uploaded and scaled, as little as possible.
#pragma once

#include "base/painter/side_input.h"
#include "memory/job.h"

namespace cudaops {

/// What is wanted of a frame.
struct View {
  int width;  ///< The size to scale it to; its own for none.
  int height;
  Rect window;  ///< The part of that which shows.
  AlphaMode alpha_mode;
  bool grey;  ///< If it is scaled, one channel will do.

  bool operator==(const View&) const = default;
};

/// One pad's prepared frame. It is made again only when the frame or the view changes.
class Preparation {
 public:
  struct Result {
    Image image;
    AlphaMode alpha_mode;
    int left;  ///< Of the view, that the image's first column is.
    int top;
  };

  Result prepare(Job& job, const SideFrame& frame, const View& view);

 private:
  Image fetch(Job& job, const SideFrame& frame, const Rect& area);

  struct Held {
    Scratch memory;
    std::uint64_t serial = 0;
    Image image;
  };

  Held uploaded_;
  Rect uploaded_area_;
  Held scaled_;
  View scaled_view_{};
};

}  // namespace cudaops
