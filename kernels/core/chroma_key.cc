#include "core/chroma_key.h"

#include <numbers>

namespace cudaops {

ChromaKey make_chroma_key(unsigned colour, double similarity, double blend, double spill) noexcept {
  const auto channel = [&](int shift) { return static_cast<int>(colour >> shift & 255); };
  // From differences of codes, so that a grey has no chroma at all.
  const double red = (channel(16) - channel(8)) / 255.0;
  const double blue = (channel(0) - channel(8)) / 255.0;
  const double luma = kBt709.red * red + kBt709.blue * blue;
  const double cb = (blue - luma) / kBt709.cb_span();
  const double cr = (red - luma) / kBt709.cr_span();

  const double length_squared = cb * cb + cr * cr;
  const double taken = length_squared > 0 ? -spill / length_squared : 0;
  const double to_red = taken * (red - luma);
  const double to_blue = taken * (blue - luma);
  const double to_green = -(kBt709.red * to_red + kBt709.blue * to_blue) / kBt709.green();

  // With no blend, the roundings of floats must not decide the fate of the key's own colour.
  constexpr double kLeastRadius = 1e-6;
  constexpr double kLeastEdge = 1e-12;
  const auto single = [](double value) { return static_cast<float>(value); };
  return {single(cb),
          single(cr),
          single(std::max(similarity * std::numbers::sqrt2, kLeastRadius)),
          single(1 / std::max(blend * std::numbers::sqrt2, kLeastEdge)),
          {single(to_red), single(to_green), single(to_blue)}};
}

}  // namespace cudaops
