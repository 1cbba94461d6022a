// What the kernels that write pixels are given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/image.h"
#include "core/operators.h"

namespace cudaops {

/// A frame to read, and planes of the same format and size to write. They are the same or disjoint.
struct Canvas {
  Image src;
  Planes dst;

  constexpr bool in_place() const { return src.planes[0].data == dst[0].data; }
};

enum class AlphaMode : std::uint8_t { kStraight, kPremultiplied, kMatte };

struct Opacity {
  float value = 1;
  float complement = 0;  ///< Formed in double precision: 1 - value would lose its low bits.

  static constexpr Opacity of(double value) {
    return {static_cast<float>(value), static_cast<float>(1 - value)};
  }
};

struct Layer {
  Rect area;  ///< What it covers: not empty, and within both the frame and the image.
  int x = 0;  ///< Where the image's top left corner lies in the frame.
  int y = 0;
  Opacity opacity;
  AlphaMode alpha_mode = AlphaMode::kStraight;
  Operator op = operators::kOver;
  Image image;
};

inline constexpr int kMaxLayers = 64;

/// Whether the frame's colour is straight before and after. Both are false without alpha.
struct FrameAlpha {
  bool straight_in = false;
  bool straight_out = false;

  constexpr bool converts() const { return straight_in != straight_out; }
};

struct CompositeArgs {
  Canvas canvas;
  FrameAlpha alpha;
  std::span<const Layer> layers;  ///< Bottom first, in host memory.
  void* scratch = nullptr;        ///< kCompositeScratchBytes; may be null for one layer on RGB.

  /// The pixels that may change.
  Rect changed_area() const noexcept;
};

inline constexpr std::size_t kCompositeScratchBytes = kMaxLayers * sizeof(Layer);

/// How main x mask x gain is worked out. Built by make_multiply().
struct MultiplyArgs {
  Canvas canvas;
  Image mask;  ///< Of the frame's size. Without `has_mask`, a GRAY8 image whose bytes are all 255.
  float gain = 1;
  bool has_mask = false;
  bool multiply_alpha = false;
  bool truncate = false;
  bool exact = false;  ///< Integer arithmetic on the codes gives the result.
};

struct MultiplyOptions {
  double gain = 1;
  bool multiply_alpha = false;
  bool truncate = false;
  bool black_if_absent = false;  ///< What no mask stands for; else white.
};

/// One of an image's channels as a grey image of the same memory: its alpha, or 1 - alpha.
Image alpha_as_grey(Image image, bool inverted) noexcept;

MultiplyArgs make_multiply(const Canvas& canvas, const Image* mask,
                           const MultiplyOptions& options) noexcept;

/// dst = a * b / max, sample by sample, whatever the samples mean.
struct SampleProductArgs {
  Plane a;
  Plane b;
  Plane dst;
  Plane kept;               ///< Supplies the bits of `keep_mask`; is `a` or `dst`.
  std::uint64_t keep_mask;  ///< Repeats every eight bytes of a row.
  int row_bytes;
  int rows;
  int sample_bytes;
  bool truncate;
};

/// The same job as a product of samples, if frame and mask are laid out alike.
std::optional<SampleProductArgs> as_sample_product(const MultiplyArgs& args) noexcept;

/// Resamples `src` to width x height and writes the part `window` of that, from (0, 0) of `dst`.
struct ScaleArgs {
  Image src;
  AlphaMode alpha_mode;  ///< kPremultiplied filters the channels as they are.
  int width;
  int height;
  Rect window;
  Planes dst;          ///< In scaled_format(), premultiplied.
  bool grey;           ///< Write only the first plane.
  bool clips = false;  ///< Colour is clipped to 0..1 as it is read, as a mask's is.
};

}  // namespace cudaops
