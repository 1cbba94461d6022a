// A box in fractions of the main stream's stored frame, so that it outlasts a change of size.
#pragma once

#include <algorithm>

namespace cudaops {

struct Area {
  double left;
  double top;
  double right;
  double bottom;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Area grown(double across, double down) const {
    return {left - across, top - down, right + across, bottom + down};
  }
  Area moved(double across, double down) const {
    return {left + across, top + down, right + across, bottom + down};
  }
  bool empty() const { return right <= left || bottom <= top; }
  Area intersection(const Area& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  Area hull(const Area& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }

  bool operator==(const Area&) const = default;
};

}  // namespace cudaops
