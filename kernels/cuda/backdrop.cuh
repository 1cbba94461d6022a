// A tile's pixels while layers are laid on it.
#pragma once

#include "cuda/layout_for.cuh"

namespace cudaops::cuda {

template <typename Frame>
struct Backdrop {
  using Area = typename Frame::Area;

  Pixel pixels[Frame::kHeight][Frame::kWidth];
  WriteMask write_mask[Frame::kHeight][Frame::kWidth];

  CUDAOPS_FORMULA void read(const CompositeFrame& args, const Frame& frame) {
    const Image& image = args.target.src;
    for_each_pixel<Frame>([&](int row, int column) {
      pixels[row][column] = read_backdrop(image.coding, Frame::reading(image), args.alpha,
                                          frame.codes(image, row, column));
      write_mask[row][column] = args.alpha.converts() ? 1 : 0;
    });
  }

  /// With kWhole, every pixel is in `part`.
  template <bool kWhole, typename Source>
  CUDAOPS_FORMULA void lay(const Layer& layer, Method method, AlphaMode mode, const Source& source,
                           const Area& part) {
    for_each_pixel<Frame>([&](int row, int column) {
      if (!kWhole && !part.has(row, column)) return;
      const Pixel src = read_layer(layer.image.coding, Source::reading(layer.image), mode,
                                   layer.opacity, source.codes(layer.image, row, column));
      pixels[row][column] = composite(method, layer.op, src, pixels[row][column]);
      write_mask[row][column] |= write_mask_of(method, src);
    });
  }

  CUDAOPS_FORMULA void write(const CompositeFrame& args, Frame& frame, const Area& tile) {
    const Image& image = args.target.src;
    const Reading reading = Frame::reading(image);
    // Decided here, the way back to straight colour costs one branch, not one a pixel.
    if (!reading.opaque && args.alpha.straight_out) {
      for_each_pixel<Frame>(
          [&](int row, int column) { pixels[row][column] = straighten(pixels[row][column]); });
    }
    paint_tile(frame, args.target, tile, [&](int row, int column) {
      return Painted{composited_components(image.coding, reading, Frame::chroma(image).x != 0,
                                           pixels[row][column], write_mask[row][column],
                                           frame.codes(image, row, column)),
                     write_mask[row][column]};
    });
  }
};

}  // namespace cudaops::cuda
