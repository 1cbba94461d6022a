// The rectangles of a frame's overlay composition metas, as a source of layers.
#pragma once

#include <set>
#include <unordered_map>

#include "base/render/layer_source.h"

namespace cudaops::alphacomp {

class OverlaySource final : public LayerSource {
 public:
  explicit OverlaySource(GstElement* element) : element_(element) {}

  /// For new caps. Unless it `draws`, metas are left for an element downstream.
  void configure(bool draws);
  void add_to(Plan& plan, const MainFrame& frame) override;
  /// Removes the metas that have been drawn.
  BufferRef strip(BufferRef frame) const;

 private:
  /// What holds of a rectangle for as long as its sequence number does.
  struct Picture {
    std::uint64_t content;
    std::shared_ptr<const VideoStream> stream;
    AlphaMode alpha_mode;
    bool is_rgb;
    int width;
    int height;
  };

  struct Gathered {
    GstVideoOverlayRectangle* rectangle;
    guint seqnum;
  };

  struct SideFrame {
    GstVideoOverlayRectangle* rectangle;
    const Picture* picture;
  };

  void add_rectangles(Plan& plan, const MainFrame& frame);
  void gather(GstBuffer* frame);
  static Picture picture_of(GstVideoOverlayRectangle* rectangle, const VideoStream& main);

  GstElement* element_;
  bool draws_ = false;
  bool was_faulty_ = false;
  std::unordered_map<guint, Picture> pictures_;
  /// Rectangles that only repeat others: the sequence number of their composition, and their own.
  std::set<std::pair<guint, guint>> copies_;
  // Of the current frame, whose buffer keeps them alive:
  std::vector<Gathered> rectangles_;
  std::vector<SideFrame> shown_;
};

}  // namespace cudaops::alphacomp
