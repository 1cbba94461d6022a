// The rectangles of a frame's overlay composition metas, as items.
#pragma once

#include <set>
#include <unordered_map>

#include "base/render/pass.h"
#include "base/side/pad_source.h"

namespace cudaops::alphacomp {

class OverlaySource {
 public:
  explicit OverlaySource(GstElement* element) : element_(element) {}

  /// For new caps. Unless it `draws`, metas are left for an element downstream.
  void configure(bool draws);
  /// For a pass with no items yet. `white` is the light of SDR's on HDR video.
  void add_to(Pass& pass, const MainFrame& frame, double white);
  /// Removes the metas that have been drawn.
  BufferRef strip(BufferRef frame) const;

 private:
  struct Known {
    std::shared_ptr<const Source> source;
    std::uint64_t last_seen;
  };

  void add_rectangles(Pass& pass, const MainFrame& frame);
  void gather(GstBuffer* frame);
  std::shared_ptr<const Source> source_of(GstVideoOverlayRectangle* rectangle,
                                          const VideoStream& main) const;

  GstElement* element_;
  bool draws_ = false;
  bool was_faulty_ = false;
  double white_ = 0;
  std::uint64_t frames_ = 0;
  /// By sequence number, which a rectangle keeps for as long as its pixels.
  std::unordered_map<guint, Known> known_;
  /// Rectangles that only repeat others: the sequence number of their composition, and their own.
  std::set<std::pair<guint, guint>> copies_;
  /// Of the current frame, whose buffer keeps them alive.
  std::vector<GstVideoOverlayRectangle*> rectangles_;
};

}  // namespace cudaops::alphacomp
