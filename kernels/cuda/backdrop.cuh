// A tile's pixels while layers are drawn on it.
#pragma once

#include "cuda/layout_for.cuh"

namespace cudaops::cuda {

template <int kWidth, int kHeight>
struct Backdrop {
  using Area = Tile<kWidth, kHeight>;

  Pixel pixels[kHeight][kWidth];
  WriteMask masks[kHeight][kWidth];

  template <typename Body>
  CUDAOPS_FORMULA static void each(Body body) {
    for_each_pixel<Layout<kWidth, kHeight>>(body);
  }

  CUDAOPS_FORMULA void set(const CompositeFrame& args, int row, int column, const Pixel& pixel) {
    pixels[row][column] = pixel;
    masks[row][column] = args.alpha.converts() ? 1 : 0;
  }

  template <typename Frame>
  CUDAOPS_FORMULA void read(const CompositeFrame& args, int row, int column, const Frame& frame) {
    const Image& image = args.target.src;
    set(args, row, column,
        read_backdrop(image.coding, Frame::reading(image), args.alpha,
                      frame.codes(image, row, column)));
  }

  /// `src` is premultiplied.
  CUDAOPS_FORMULA void draw(const CompositeFrame& args, int row, int column, Method method,
                            const Operator& op, const Pixel& src) {
    pixels[row][column] = composite(args.target.src.coding, method, op, src, pixels[row][column]);
    masks[row][column] |= write_mask_of(method, src);
  }

  template <bool kRoundTrips, typename Frame>
  CUDAOPS_FORMULA void write(const CompositeFrame& args, Frame& frame, const Area& tile) {
    const Image& image = args.target.src;
    const Reading reading = Frame::reading(image);
    // Decided here, the way back to straight colour costs one branch, not one a pixel.
    if (!reading.opaque && args.alpha.straight_out)
      each([&](int row, int column) { pixels[row][column] = straighten(pixels[row][column]); });
    paint_tile<kRoundTrips>(frame, args.target, tile, [&](int row, int column) {
      return Painted{composited_components(image.coding, reading, Frame::chroma(image).x != 0,
                                           pixels[row][column], masks[row][column],
                                           frame.codes(image, row, column)),
                     masks[row][column]};
    });
  }
};

}  // namespace cudaops::cuda
