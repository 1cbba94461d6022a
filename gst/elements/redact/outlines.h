// Which pixels boxes and polygons cover.
#pragma once

#include <memory>
#include <vector>

#include "core/redact_args.h"
#include "elements/redact/regions.h"

namespace cudaops {

/// Whether a pixel that a region covers in part counts as covered.
enum class Partly { kCovered, kNotCovered };

/// Adds a box given by two corners, in pixels, unless nothing of it is left on the frame.
void add_box(Point from, Point to, int width, int height, Partly partly, std::vector<Box>& boxes);

/// Replaces the boxes by no more than `most`, at least 1, that cover them all on a coarse grid.
void merge_boxes(std::vector<Box>& boxes, std::size_t most, int width, int height);

/// The pixels that some polygons cover. It never changes.
struct PolygonCoverage {
  std::vector<std::uint32_t> coverage;
  Rect bounds;
};

struct Covering {
  std::vector<Box> boxes;
  std::shared_ptr<const PolygonCoverage> shapes;  ///< Null if polygons cover nothing.
  double widest = 0;  ///< The longest of the regions' shorter sides, in pixels.
};

/// `rotation` takes the picture that the regions were drawn on to the stored frame.
Covering cover(const Regions& regions, int width, int height, Orientation rotation, Partly partly);

}  // namespace cudaops
