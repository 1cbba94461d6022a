// A view of pixels that something else owns.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/coding.h"
#include "core/format.h"

/// Marks a function that both the host and a CUDA kernel call, and that cannot be constexpr.
#ifdef __CUDACC__
#define CUDAOPS_SHARED __host__ __device__
#else
#define CUDAOPS_SHARED
#endif

namespace cudaops {

template <typename T>
constexpr T divide_up(T value, T divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

/// Columns [left, right) of rows [top, bottom).
template <typename T>
struct RectOf {
  T left = 0;
  T top = 0;
  T right = 0;
  T bottom = 0;

  constexpr T width() const { return right - left; }
  constexpr T height() const { return bottom - top; }
  constexpr bool empty() const { return right <= left || bottom <= top; }
  constexpr bool has_row(T y) const { return y >= top && y < bottom; }

  constexpr bool contains(const RectOf& other) const {
    return left <= other.left && top <= other.top && right >= other.right && bottom >= other.bottom;
  }

  constexpr bool overlaps(const RectOf& other) const {
    return left < other.right && top < other.bottom && right > other.left && bottom > other.top;
  }

  constexpr RectOf intersection(const RectOf& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }

  constexpr RectOf moved(T x, T y) const { return {left + x, top + y, right + x, bottom + y}; }
  constexpr RectOf grown(T x, T y) const { return {left - x, top - y, right + x, bottom + y}; }

  template <typename U>
  constexpr RectOf<U> as() const {
    return {static_cast<U>(left), static_cast<U>(top), static_cast<U>(right),
            static_cast<U>(bottom)};
  }

  /// Each edge becomes to(edge, size), with the size of its own axis.
  template <typename To>
  constexpr auto mapped(To to, int width, int height) const {
    return RectOf<decltype(to(left, width))>{to(left, width), to(top, height), to(right, width),
                                             to(bottom, height)};
  }

  /// The smallest rectangle that holds both.
  constexpr RectOf hull(const RectOf& other) const {
    if (empty()) return other;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }

  constexpr bool operator==(const RectOf&) const = default;
};

using Rect = RectOf<int>;

/// The chroma samples that lie wholly within an area, in pixels.
constexpr Rect inner_cells(const Rect& area, Subsampling chroma) {
  const int x = (1 << chroma.x) - 1;
  const int y = (1 << chroma.y) - 1;
  return {(area.left + x) & ~x, (area.top + y) & ~y, area.right & ~x, area.bottom & ~y};
}

/// Those that it touches.
constexpr Rect outer_cells(const Rect& area, Subsampling chroma) {
  const int x = (1 << chroma.x) - 1;
  const int y = (1 << chroma.y) - 1;
  return {area.left & ~x, area.top & ~y, (area.right + x) & ~x, (area.bottom + y) & ~y};
}

struct Plane {
  std::uint8_t* data = nullptr;
  std::ptrdiff_t stride = 0;

  constexpr std::uint8_t* row(std::ptrdiff_t y) const { return data + y * stride; }
  /// Whether every row is.
  CUDAOPS_SHARED bool is_aligned_to(unsigned bytes) const {
    return (reinterpret_cast<std::uintptr_t>(data) | stride) % bytes == 0;
  }
  constexpr bool operator==(const Plane&) const = default;
};

using Planes = std::array<Plane, kComponents>;

/// The row of 4:2:0 chroma that covers pixel row y.
constexpr int chroma_row_of(int y, bool interlaced) {
  return interlaced ? ((y >> 2) << 1) | (y & 1) : y >> 1;
}

/// The first of the two pixel rows that it covers.
constexpr int upper_row_of(int chroma_row, bool interlaced) {
  return interlaced ? ((chroma_row >> 1) << 2) | (chroma_row & 1) : 2 * chroma_row;
}

struct Image {
  Planes planes;
  int width = 0;
  int height = 0;
  Format format;
  bool interlaced = false;  ///< Rows of 4:2:0 chroma alternate between the two fields.
  Coding coding{};

  constexpr Rect bounds() const { return {0, 0, width, height}; }

  constexpr int chroma_row(int y) const { return chroma_row_of(y, interlaced); }

  /// The row of a component's plane that covers pixel row y.
  constexpr int sample_row(int component, int y) const {
    return format.subsampling(component).y == 0 ? y : chroma_row(y);
  }

  /// From upper_row_of() a row of 4:2:0 chroma to the other pixel row that it covers.
  constexpr int row_gap() const { return interlaced ? 2 : 1; }

  /// Grows an area until it cuts no chroma sample, and no 16-byte word of an aligned row.
  constexpr Rect snap(const Rect& area) const {
    const auto up = [](int value, int unit, int limit) {
      return static_cast<int>(std::min<long>(divide_up(value, unit) * long{unit}, limit));
    };
    return {area.left & ~31, area.top & ~3, up(area.right, 32, width), up(area.bottom, 4, height)};
  }

  /// The bytes (as columns) and rows of a plane that hold an area. Empty if there is no such plane.
  constexpr Rect plane_area(int plane, const Rect& area) const {
    Rect bytes;
    for (int c = 0; c < kComponents; ++c) {
      const Component& component = format.components[c];
      if (!format.has(c) || component.plane != plane) continue;
      const int shift = format.subsampling(c).x;
      const int second = std::min(area.top + 1, area.bottom - 1);
      const int last_but_one = std::max(area.bottom - 2, area.top);
      bytes =
          bytes.hull({(area.left >> shift) * component.step,
                      std::min(sample_row(c, area.top), sample_row(c, second)),
                      (((area.right - 1) >> shift) + 1) * component.step,
                      std::max(sample_row(c, area.bottom - 1), sample_row(c, last_but_one)) + 1});
    }
    return bytes;
  }

  /// An area that cuts no chroma sample, as an image of its own.
  constexpr Image part(const Rect& area) const {
    Image image = *this;
    for (int p = 0; p < kComponents; ++p) {
      const Rect bytes = plane_area(p, area);
      if (!bytes.empty()) image.planes[p].data = planes[p].row(bytes.top) + bytes.left;
    }
    image.width = area.width();
    image.height = area.height();
    return image;
  }
};

/// A known format and its coding, with no size or planes.
inline Image full_range_shape(std::string_view name) {
  const Format& format = *find_format(name);
  return {.format = format, .coding = make_coding(format, {})};
}

}  // namespace cudaops
