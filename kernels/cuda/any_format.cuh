// The layout that serves every format, a sample at a time, by the format's table row.
#pragma once

#include "cuda/layouts.cuh"

namespace cudaops::cuda {

template <int kColumns, int kRows>
struct AnyFormat : Layout<kColumns, kRows> {
  using Area = Tile<kColumns, kRows>;

  std::uint32_t samples[kComponents][kRows][kColumns];  ///< As stored.

  CUDAOPS_FORMULA static Reading reading(const Image& image) {
    Reading reading = reading_of(image);
    reading.branchless = true;
    return reading;
  }
  CUDAOPS_FORMULA static Subsampling chroma(const Image& image) { return image.format.chroma; }

  CUDAOPS_FORMULA void load(const Image& image, const Area& tile) {
    switch (image.format.sample.bytes) {
      case 1:
        return load_as<std::uint8_t>(image, tile);
      case 2:
        return load_as<std::uint16_t>(image, tile);
      default:
        return load_as<std::uint32_t>(image, tile);
    }
  }

  CUDAOPS_FORMULA void store(const Image& image, const Planes& dst, const Area& tile) const {
    if (image.format.sample.bytes == 1) return store_as<std::uint8_t>(image, dst, tile);
    store_as<std::uint16_t>(image, dst, tile);
  }

  CUDAOPS_FORMULA Codes codes(const Image& image, int row, int column) const {
    const Sample& sample = image.format.sample;
    // Floats pass through: all their bits are kept, and no bias is added.
    const std::uint32_t kept = sample.is_float() ? ~0U : sample.max_code();
    const std::uint32_t bias = sample.is_float() ? 0 : kCodeBiasBits | sample.flip();
    Codes codes;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      codes.of[c] =
          As<float>((ordered(sample, samples[c][row][column]) >> sample.shift & kept) ^ bias);
    }
    if (image.format.model == Model::kGrey) codes.of[1] = codes.of[2] = codes.of[0];
    if (!image.format.has_alpha) codes.of[kAlpha] = bias_code(sample.max_code());
    return codes;
  }

  CUDAOPS_FORMULA void set(const Image& image, int row, int column, const Codes& codes,
                           bool wanted) {
    const bool owns_chroma = image.format.chroma.x == 0;
    const bool owns[] = {true, owns_chroma, owns_chroma, image.format.has_alpha};
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c)
      set_sample(image, c, row, column, codes.of[c], wanted && owns[c]);
  }

  CUDAOPS_FORMULA void set_chroma(const Image& image, int c, int row, int column, float code,
                                  bool wanted) {
    set_sample(image, c, row, column, code, wanted);
  }

 private:
  CUDAOPS_FORMULA void set_sample(const Image& image, int c, int row, int column, float code,
                                  bool wanted) {
    const Sample& sample = image.format.sample;
    std::uint32_t& stored = samples[c][row][column];
    stored = Select(wanted, ordered(sample, As<std::uint32_t>(code) << sample.shift), stored);
  }

  CUDAOPS_FORMULA static std::uint32_t ordered(const Sample& sample, std::uint32_t bits) {
    return __byte_perm(bits, 0, sample.big_endian ? 0x4401 : 0x3210);
  }

  /// Calls visit(c, row, column, address) for each sample of the tile.
  template <typename Visit>
  CUDAOPS_FORMULA static void for_each_sample(const Image& image, const Planes& planes,
                                              const Area& tile, Visit visit) {
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      if (!image.format.has(c)) continue;
      const Component component = image.format.components[c];
      const int shift = image.format.subsampling(c).x;
      CUDAOPS_UNROLL
      for (int row = 0; row < kRows; ++row) {
        std::uint8_t* start =
            address_in(planes[component.plane], image.sample_row(c, tile.y[row]), component.offset);
        CUDAOPS_UNROLL
        for (int column = 0; column < kColumns; ++column) {
          const int x = (tile.x + column) >> shift;
          if (tile.has(row, column)) visit(c, row, column, advance(start, x, component.step));
        }
      }
    }
  }

  template <typename Stored>
  CUDAOPS_FORMULA void load_as(const Image& image, const Area& tile) {
    *this = {};
    for_each_sample(image, image.planes, tile, [&](int c, int row, int column, std::uint8_t* at) {
      samples[c][row][column] = *reinterpret_cast<const Stored*>(at);
    });
  }

  template <typename Stored>
  CUDAOPS_FORMULA void store_as(const Image& image, const Planes& dst, const Area& tile) const {
    for_each_sample(image, dst, tile, [&](int c, int row, int column, std::uint8_t* at) {
      const Subsampling shared = image.format.subsampling(c);
      if ((row & shared.y) != 0 || (column & low_bits(shared.x)) != 0) return;
      *reinterpret_cast<Stored*>(at) = static_cast<Stored>(samples[c][row][column]);
    });
  }
};

}  // namespace cudaops::cuda
