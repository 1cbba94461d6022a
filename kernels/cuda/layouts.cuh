// A tile's samples in registers, for each family of formats that has its own loads and stores.
//
// Each has load() and codes() of a pixel. If a frame can have it, it also has set() of a pixel's
// own components, set_chroma() of those that pixels share, and store(). cuda/layout_of.h says which
// images each may be used for.
#pragma once

#include "cuda/tile.cuh"

namespace cudaops::cuda {

template <int kColumns, int kRows>
struct Layout {
  static constexpr int kWidth = kColumns;
  static constexpr int kHeight = kRows;
  using Area = Tile<kColumns, kRows>;
  /// Whether an untouched pixel comes back from the arithmetic as the bytes that it was.
  static constexpr bool kRoundTrips = false;

  CUDAOPS_FORMULA static Subsampling chroma(const Image&) { return {}; }
  CUDAOPS_FORMULA void set_chroma(const Image&, int, int, int, float, bool) {}
};

/// One plane, whose pixels are kPixelBytes each.
template <int kPixelBytes, int kColumns, int kRows>
struct OnePlane : Layout<kColumns, kRows> {
  static constexpr int kBytesOfPixel = kPixelBytes;

  RowPiece<kColumns, kPixelBytes> rows[kRows];

  CUDAOPS_FORMULA void load(const Image& image, const Tile<kColumns, kRows>& tile) {
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      rows[r].load(address_in(image.planes[0], tile.y[r], tile.x * kPixelBytes), tile.columns[r],
                   tile.is_aligned);
    }
  }

  CUDAOPS_FORMULA void store(const Image&, const Planes& dst,
                             const Tile<kColumns, kRows>& tile) const {
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      rows[r].store(address_in(dst[0], tile.y[r], tile.x * kPixelBytes), tile.columns[r],
                    tile.is_aligned);
    }
  }
};

/// Four bytes of full-range RGB with alpha or padding, in any order.
template <int kColumns, int kRows>
struct Packed8 : OnePlane<4, kColumns, kRows> {
  // Without alpha, codes() reads 255, which comes out as exactly opaque.
  CUDAOPS_FORMULA static Reading reading(const Image&) { return {Model::kRgb, false, false, true}; }

  CUDAOPS_FORMULA Codes codes(const Image& image, int row, int column) const {
    Codes codes;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      const unsigned selector = (image.format.swizzle.to_rgba >> 4 * c & 7) | 0x7550;
      codes.of[c] =
          As<float>(permute(this->rows[row].words[column], kCodeBiasBits | 0xFF, selector));
    }
    return codes;
  }

  CUDAOPS_FORMULA void set(const Image& image, int row, int column, const Codes& codes,
                           bool wanted) {
    const auto pair = [&](int c) {
      return __byte_perm(As<std::uint32_t>(codes.of[c]), As<std::uint32_t>(codes.of[c + 1]), 0x40);
    };
    std::uint32_t& word = this->rows[row].words[column];
    word = Select(
        wanted,
        permute(__byte_perm(pair(0), pair(2), 0x5410), word, image.format.swizzle.from_rgba), word);
  }
};

/// Full-range RGBA64_LE.
template <int kColumns, int kRows>
struct Packed16 : OnePlane<8, kColumns, kRows> {
  CUDAOPS_FORMULA static Reading reading(const Image&) { return {Model::kRgb, false, false, true}; }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    Codes codes;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      codes.of[c] = this->rows[row].template code<2>(4 * column + c);
    }
    return codes;
  }

  CUDAOPS_FORMULA void set(const Image&, int row, int column, const Codes& codes, bool wanted) {
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      this->rows[row].template set<2>(4 * column + c, As<std::uint32_t>(codes.of[c]), wanted);
    }
  }
};

/// A float_format().
template <int kColumns, int kRows>
struct FloatPlanes : Layout<kColumns, kRows> {
  RowPiece<kColumns, 4> rows[kComponents][kRows];

  CUDAOPS_FORMULA static Reading reading(const Image&) { return {Model::kRgb, true}; }

  CUDAOPS_FORMULA void load(const Image& image, const Tile<kColumns, kRows>& tile) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kComponents * kRows; ++i) {
      const int c = i / kRows;
      const int r = i % kRows;
      if (image.format.has(c)) {
        rows[c][r].load(address_in(image.planes[c], tile.y[r], tile.x * 4), tile.columns[r]);
      } else {
        CUDAOPS_UNROLL
        for (int x = 0; x < kColumns; ++x)
          rows[c][r].words[x] = c == kAlpha ? As<std::uint32_t>(1.0F) : rows[0][r].words[x];
      }
    }
  }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    Codes codes;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) codes.of[c] = As<float>(rows[c][row].words[column]);
    return codes;
  }
};

/// A mask of GRAY8.
template <int kColumns, int kRows>
struct Grey : OnePlane<1, kColumns, kRows> {
  CUDAOPS_FORMULA static Reading reading(const Image&) { return {Model::kGrey, false, true}; }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    const float value = this->rows[row].template code<1>(column);
    return {{value, value, value, bias_code(255)}};
  }
};

/// YUY2 or UYVY of even width, held as YUY2. kModel is kRgb where the coding is without_matrix().
template <Model kModel, int kColumns, int kRows>
struct Packed422 : Layout<kColumns, kRows> {
  static constexpr bool kRoundTrips = true;

  RowPiece<kColumns / 2, 4, 2> rows[kRows];

  CUDAOPS_FORMULA static Reading reading(const Image&) { return {kModel, false, true}; }
  CUDAOPS_FORMULA static Subsampling chroma(const Image&) { return {1, 0}; }

  CUDAOPS_FORMULA void load(const Image& image, const Tile<kColumns, kRows>& tile) {
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r) {
      rows[r].load(address_in(image.planes[0], tile.y[r], 2 * tile.x), tile.columns[r]);
      rows[r] = reordered(image, r);
    }
  }

  CUDAOPS_FORMULA void store(const Image& image, const Planes& dst,
                             const Tile<kColumns, kRows>& tile) const {
    CUDAOPS_UNROLL
    for (int r = 0; r < kRows; ++r)
      reordered(image, r).store(address_in(dst[0], tile.y[r], 2 * tile.x), tile.columns[r]);
  }

  CUDAOPS_FORMULA Codes codes(const Image&, int row, int column) const {
    const auto code = [&](int c) { return rows[row].template code<1>(byte_of(c, column)); };
    return {{code(0), code(1), code(2)}};
  }

  CUDAOPS_FORMULA void set(const Image&, int row, int column, const Codes& codes, bool wanted) {
    set_sample(0, row, column, codes.of[0], wanted);
  }

  CUDAOPS_FORMULA void set_chroma(const Image&, int c, int row, int column, float code,
                                  bool wanted) {
    set_sample(c, row, column, code, wanted);
  }

 private:
  CUDAOPS_FORMULA void set_sample(int c, int row, int column, float code, bool wanted) {
    rows[row].template set<1>(byte_of(c, column), As<std::uint32_t>(code), wanted);
  }

  CUDAOPS_FORMULA static int byte_of(int c, int column) {
    return c == 0 ? 2 * column : column / 2 * 4 + 2 * c - 1;
  }

  CUDAOPS_FORMULA auto reordered(const Image& image, int row) const {
    auto piece = rows[row];
    CUDAOPS_UNROLL
    for (std::uint32_t& word : piece.words)
      word = __byte_perm(word, 0, image.format.components[0].offset == 0 ? 0x3210 : 0x2301);
    return piece;
  }
};

/// 4:2:0 without alpha: U and V interleaved in that order, or in planes of their own.
template <int kSampleBytes, bool kPlanar, Model kModel, int kColumns, int kRows>
struct Yuv420 : OnePlane<kSampleBytes, kColumns, kRows> {
  using Luma = OnePlane<kSampleBytes, kColumns, kRows>;
  static constexpr bool kRoundTrips = kSampleBytes == 1;  // Wider samples may have spare bits.
  static constexpr int kChromaPlanes = kPlanar ? 2 : 1;
  static constexpr int kChromaStep = 2 * kSampleBytes / kChromaPlanes;

  RowPiece<kColumns / 2, kChromaStep, 2> chroma_rows[kChromaPlanes];

  CUDAOPS_FORMULA static Reading reading(const Image&) { return {kModel, false, true}; }
  CUDAOPS_FORMULA static Subsampling chroma(const Image&) { return {1, 1}; }

  CUDAOPS_FORMULA void load(const Image& image, const Tile<kColumns, kRows>& tile) {
    Luma::load(image, tile);
    CUDAOPS_UNROLL
    for (int p = 0; p < kChromaPlanes; ++p) {
      chroma_rows[p].load(chroma_address(image, image.planes, p, tile), tile.columns[0],
                          tile.is_aligned);
    }
  }

  CUDAOPS_FORMULA void store(const Image& image, const Planes& dst,
                             const Tile<kColumns, kRows>& tile) const {
    Luma::store(image, dst, tile);
    CUDAOPS_UNROLL
    for (int p = 0; p < kChromaPlanes; ++p) {
      chroma_rows[p].store(chroma_address(image, dst, p, tile), tile.columns[0], tile.is_aligned);
    }
  }

  CUDAOPS_FORMULA Codes codes(const Image& image, int row, int column) const {
    Codes codes{};
    codes.of[0] = code_in(image, this->rows[row], column);
    CUDAOPS_UNROLL
    for (int c = 1; c <= 2; ++c)
      codes.of[c] = code_in(image, chroma_rows[plane_of(c)], index_of(c, column));
    return codes;
  }

  CUDAOPS_FORMULA void set(const Image& image, int row, int column, const Codes& codes,
                           bool wanted) {
    this->rows[row].template set<kSampleBytes>(column, bits_of(image, codes.of[0]), wanted);
  }

  CUDAOPS_FORMULA void set_chroma(const Image& image, int c, int /*row*/, int column, float code,
                                  bool wanted) {
    chroma_rows[plane_of(c)].template set<kSampleBytes>(index_of(c, column), bits_of(image, code),
                                                        wanted);
  }

 private:
  template <typename Piece>
  CUDAOPS_FORMULA static float code_in(const Image& image, const Piece& piece, int index) {
    if constexpr (kSampleBytes == 1) {
      return piece.template code<1>(index);
    } else {
      return bias_code(piece.wide_code(index, image.format.sample));
    }
  }

  CUDAOPS_FORMULA static std::uint32_t bits_of(const Image& image, float code) {
    return As<std::uint32_t>(code) << (kSampleBytes == 2 ? image.format.sample.shift : 0);
  }

  CUDAOPS_FORMULA static int plane_of(int c) { return kPlanar ? c - 1 : 0; }

  CUDAOPS_FORMULA static int index_of(int c, int column) {
    return kPlanar ? column / 2 : column / 2 * 2 + c - 1;
  }

  CUDAOPS_FORMULA static std::uint8_t* chroma_address(const Image& image, const Planes& planes,
                                                      int p, const Tile<kColumns, kRows>& tile) {
    const Plane& plane = planes[kPlanar ? image.format.components[1 + p].plane : 1];
    return address_in(plane, image.chroma_row(tile.y[0]), (tile.x >> 1) * kChromaStep);
  }
};

}  // namespace cudaops::cuda
