// Rotating and flipping planes.
#include <cstring>

#include "core/bands.h"

namespace cudaops {
namespace {

/// In squares, so that a column of the source is read from the cache.
constexpr int kSquare = 64;

template <int kBytes>
void rotate_square(const RotatedPlane args, const Rect& square) {
  const bool is_regular =
      args.src_shift == Subsampling{} && args.bounds.contains(args.origin_of(square));
  const std::ptrdiff_t forward = args.orientation.transposes ? args.src.stride : args.src_step;
  const std::ptrdiff_t step = args.orientation.flips_x ? -forward : forward;
  for (int y = square.top; y < square.bottom; ++y) {
    std::uint8_t* to = args.dst.row(y) + square.left * kBytes;
    const std::uint8_t* first = args.source_of(square.left, y);
    for (int i = 0; i < square.width(); ++i) {
      std::memcpy(to + i * kBytes,
                  is_regular ? first + i * step : args.source_of(square.left + i, y), kBytes);
    }
  }
}

void rotate_plane(const RotatedPlane& plane, const Context& context) {
  constexpr std::array kByBytes{rotate_square<1>, rotate_square<2>, rotate_square<3>,
                                rotate_square<4>, rotate_square<8>};
  const auto rotate = kByBytes[std::min(plane.bytes, 5) - 1];
  const Rect& window = plane.window;
  for_each_band(context, window.height(), pixels_in(window), [&](int begin, int end) {
    const Rect band{window.left, window.top + begin, window.right, window.top + end};
    for (int y = band.top; y < band.bottom; y += kSquare) {
      for (int x = band.left; x < band.right; x += kSquare)
        rotate(plane, band.intersection({x, y, x + kSquare, y + kSquare}));
    }
  });
}

}  // namespace

void rotate_planes(const RotateArgs& args, const Context& context) {
  for (int p = 0; p < args.count; ++p) rotate_plane(args.planes[p], context);
}

}  // namespace cudaops
