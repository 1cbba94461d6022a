// Pixel formats as data: where each component of a pixel lies in memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace cudaops {

enum class Model : std::uint8_t { kRgb, kYuv, kGrey };

/// Sample n of a row starts `n * step + offset` bytes into its plane's row.
struct Component {
  std::uint8_t plane = 0;
  std::uint8_t offset = 0;
  std::uint8_t step = 0;  ///< 0: the format has no such component.

  constexpr bool operator==(const Component&) const = default;
};

struct Sample {
  std::uint8_t bytes = 1;  ///< 1 or 2 for codes; 4 for the floats of a scaled layer.
  std::uint8_t depth = 8;
  std::uint8_t shift = 0;  ///< Unused bits below the code.
  bool big_endian = false;
  bool inverted = false;  ///< Read as max_code() - code. Only for images that are not written.

  constexpr bool is_float() const { return bytes == 4; }
  constexpr int max_code() const { return (1 << depth) - 1; }
  /// Exclusive-or with this undoes `inverted`.
  constexpr int flip() const { return inverted ? max_code() : 0; }
  constexpr bool operator==(const Sample&) const = default;
};

/// log2 of the pixels that one chroma sample covers in each direction.
struct Subsampling {
  std::uint8_t x = 0;
  std::uint8_t y = 0;

  constexpr bool operator==(const Subsampling&) const = default;
};

inline constexpr int kAlpha = 3;
inline constexpr int kComponents = 4;

/// For pixels of four bytes: nibble i names the byte that byte i is taken from.
struct Swizzle {
  std::uint32_t to_rgba = 0;    ///< 4 is the alpha of a format that has none.
  std::uint32_t from_rgba = 0;  ///< 4 to 7 are the pixel's old bytes, for its padding.

  constexpr bool operator==(const Swizzle&) const = default;
};

struct Format {
  Model model = Model::kRgb;
  bool has_alpha = false;  ///< When false, a fourth component is padding, kept as it is.
  Subsampling chroma;
  Sample sample;
  std::array<Component, kComponents> components;  ///< R, G, B or Y, U, V; then alpha.
  Swizzle swizzle;  ///< Follows from `components`, but a GPU thread has no time to work it out.

  constexpr bool has(int component) const { return components[component].step != 0; }

  /// Padding is no value of the pixel.
  constexpr bool stores(int component) const {
    return has(component) && (component != kAlpha || has_alpha);
  }

  constexpr Subsampling subsampling(int component) const {
    return component == 1 || component == 2 ? chroma : Subsampling{};
  }

  /// RGB in one plane, four samples of `sample_bytes` to a pixel, in any order.
  constexpr bool is_packed_rgb(int sample_bytes) const {
    return model == Model::kRgb && sample.bytes == sample_bytes && !sample.big_endian &&
           components[0].step == 4 * sample_bytes;
  }

  /// YUY2 or UYVY.
  constexpr bool is_packed_422() const {
    return model == Model::kYuv && chroma.x == 1 && sample.bytes == 1 && components[0].step == 2;
  }

  /// YUV without alpha, whose chroma has one or two planes of its own.
  constexpr bool has_luma_plane() const {
    return model == Model::kYuv && !has_alpha && components[1].plane != 0;
  }

  constexpr bool has_planar_chroma() const { return components[1].plane != components[2].plane; }

  constexpr bool operator==(const Format&) const = default;
};

struct NamedFormat {
  std::string_view name;  ///< As GStreamer spells it.
  Format format;
};

/// Every format that the kernels read and write.
std::span<const NamedFormat> known_formats() noexcept;

/// Null for a name that is not in known_formats().
const Format* find_format(std::string_view name) noexcept;

/// Planes of real values: one for grey, three for colour, or four with premultiplied alpha.
Format float_format(int planes) noexcept;

}  // namespace cudaops
