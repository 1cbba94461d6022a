// What cudaredact hides, and what it puts there, a sample at a time.
#pragma once

#include <functional>
#include <map>

#include "reference/picture.h"

namespace reference {

using PixelSet = std::function<bool(int x, int y)>;

/// How much of a pixel a region takes.
enum class Share { kNone, kPart, kWhole };

/// `numbers` are those of a box or polygon, in pixels and multiples of 1/4. Exact.
Share share_of(const std::vector<double>& numbers, int x, int y);

struct HiddenSample {
  int component;
  int x;  ///< Its first pixel.
  int y;
};

/// By their addresses.
std::map<std::size_t, HiddenSample> hidden_samples(const Picture& picture, const PixelSet& hidden);

/// The rounded mean of each component in each block.
class BlockMeans {
 public:
  BlockMeans(const Picture& picture, int block);

  int pixelated(const HiddenSample& sample) const;
  double blurred(const HiddenSample& sample) const;

 private:
  const Picture& picture_;
  int block_;
  std::map<std::array<int, 3>, int> means_;  ///< By component, column and row.
};

}  // namespace reference
