// The steps of one route, for plan() to choose among.
#pragma once

#include "base/render/plan.h"

namespace cudaops {

class RouteBuilder {
 public:
  /// Begins with the steps that every route of the item has: it rotates and converts the source.
  /// Chroma is interpolated to `site`, if the source has one too.
  RouteBuilder(const Item& item, const Image& target, const Rect& rect, ChromaSite site = {});

  /// The whole chroma samples of the target that a blit could write; empty if it could not.
  Rect blittable_area() const;

  // Each gives a whole route. The scaling of an item that `is_held` gets a step of its own, where
  // caching that pays. So does a steep shrink, if it `may_split`.
  Route blit(bool is_held) &&;
  Route composite(bool is_held, bool may_split = true) &&;
  /// For a subsampled target, whose chroma is filtered to its own size.
  Route composite_luma() &&;
  Route composite_chroma() &&;
  /// Scales, and then converts.
  Route convert() &&;

 private:
  void rotate();
  void convert_source();
  Rect clipped(const Rect& area) const;
  bool is_scaled() const;
  bool is_worth_caching() const;
  bool is_steep() const;
  bool can_blit(const Image& result) const;
  Axes axes(Subsampling luma_cells, Subsampling chroma_cells) const;
  Layer reading() const;
  Step& add(Step::Kind kind, const Image& result);
  Step& add_reader(Step::Kind kind, const Image& result, const Axes& axes, const Image& space);
  Axes add_floats(const Axes& axes, const Image& space, bool needs_alpha = false);
  Axes split(Axes axes, const Image& space);
  Axes scale(const Axes& axes, bool is_apart);
  void add_blit(const Image& result, int x, int y);
  Route end_with_composite(const Image& result, const Axes& axes, const Rect& rect);

  const Source& source_;
  const Image& target_;
  Rect rect_;
  ChromaSite target_site_;
  Route route_;

  // Of what the steps so far have made:
  Image image_;
  Rect part_;
  AlphaMode mode_;
  std::array<int, 2> site_{};  ///< Across and down, as an Axis has it.
  bool needs_key_;
  bool has_fields_;
  bool is_in_target_space_ = false;
};

}  // namespace cudaops
