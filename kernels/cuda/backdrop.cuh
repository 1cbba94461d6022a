// A tile's pixels while layers are drawn on it.
#pragma once

#include "cuda/layout_for.cuh"

namespace cudaops::cuda {

template <int kWidth, int kHeight>
struct Backdrop : TilePixels<kWidth, kHeight> {
  unsigned touched;  ///< A bit for each pixel that is to be written, row after row.

  CUDAOPS_FORMULA explicit Backdrop(FrameAlpha alpha)
      : touched(alpha.converts() ? low_bits(kWidth * kHeight) : 0) {}

  template <typename Frame>
  CUDAOPS_FORMULA void read(const CompositeFrame& args, int row, int column, const Frame& frame) {
    const Image& image = args.target.src;
    this->at(row, column) = read_backdrop(image.coding, Frame::reading(image), args.alpha,
                                          frame.codes(image, row, column));
  }

  /// `src` is premultiplied.
  CUDAOPS_FORMULA void draw(const CompositeFrame& args, int row, int column, Method method,
                            const Operator& op, const Pixel& src) {
    Pixel& pixel = this->at(row, column);
    pixel = composite(args.target.src.coding, method, op, src, pixel);
    if (is_touched(write_mask_of(method, src))) touched |= 1U << (row * kWidth + column);
  }

  template <bool kRoundTrips, typename Frame>
  CUDAOPS_FORMULA void write(const CompositeFrame& args, Frame& frame,
                             const Tile<kWidth, kHeight>& tile) {
    const Image& image = args.target.src;
    const Reading reading = Frame::reading(image);
    // Decided here, the way back to straight colour costs one branch, not one a pixel.
    if (!reading.opaque && args.alpha.straight_out)
      this->apply([](Pixel pixel) { return straighten(pixel); });
    paint_tile<kRoundTrips>(frame, args.target, tile, [&](int row, int column) {
      const auto mask = static_cast<WriteMask>(touched & 1U << (row * kWidth + column));
      return Painted{
          composited_components(image.coding, reading, Frame::chroma(image).x != 0,
                                this->at(row, column), mask, frame.codes(image, row, column)),
          mask};
    });
  }
};

}  // namespace cudaops::cuda
