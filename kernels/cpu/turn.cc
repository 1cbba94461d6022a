// Turning and mirroring a plane.
#include <cstring>

#include "core/bands.h"
#include "cpu/kernels.h"

namespace cudaops {
namespace {

/// In squares, so that a column of the source is read from the cache.
constexpr int kSquare = 64;

template <int kBytes>
void turn_square(const TurnArgs args, const Rect& square) {
  const bool is_regular = args.src_shift == Subsampling{};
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

}  // namespace

void cpu::turn(const TurnArgs& args, const Context& context) noexcept {
  constexpr std::array kByBytes{turn_square<1>, turn_square<2>, turn_square<3>, turn_square<4>,
                                turn_square<8>};
  const auto turn_one = kByBytes[std::min(args.bytes, 5) - 1];
  const Rect& window = args.window;
  for_each_band(context, window.height(), pixels_in(window), [&](int begin, int end) {
    const Rect band{window.left, window.top + begin, window.right, window.top + end};
    for (int y = band.top; y < band.bottom; y += kSquare) {
      for (int x = band.left; x < band.right; x += kSquare)
        turn_one(args, band.intersection({x, y, x + kSquare, y + kSquare}));
    }
  });
}

}  // namespace cudaops
