// What the kernels that write pixels are given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/chroma_key.h"
#include "core/image.h"
#include "core/operators.h"
#include "core/scaling.h"

namespace cudaops {

/// A frame to read, and planes of the same format and size to write. They are the same or disjoint.
struct Target {
  Image src;
  Planes dst;

  constexpr bool in_place() const { return src.planes[0].data == dst[0].data; }
};

enum class AlphaMode : std::uint8_t { kStraight, kPremultiplied, kMatte };

/// For code that takes no matte, so that the compiler leaves that case out.
constexpr AlphaMode without_matte(AlphaMode mode) {
  return mode == AlphaMode::kStraight ? mode : AlphaMode::kPremultiplied;
}

struct Opacity {
  float value = 1;
  float complement = 0;  ///< Formed in double precision: 1 - value would lose its low bits.

  static constexpr Opacity of(double value) {
    return {static_cast<float>(value), static_cast<float>(1 - value)};
  }

  constexpr bool operator==(const Opacity&) const = default;
};

struct Layer {
  Rect area;  ///< What it covers: not empty, and within both the frame and the image.
  int x = 0;  ///< Where the image's top left corner lies in the frame.
  int y = 0;
  Opacity opacity;
  AlphaMode alpha_mode = AlphaMode::kStraight;
  Operator op = operators::kOver;
  Image image;
  Scaling scaling;  ///< If it applies, `area`, `x` and `y` speak of the scaled image.

  /// Whether nothing below it shows through.
  constexpr bool hides() const {
    return op.method == Method::kOver && !image.format.has_alpha &&
           alpha_mode != AlphaMode::kMatte && opacity.complement == 0;
  }
};

inline constexpr int kMaxLayers = 64;

/// Whether the frame's colour is straight before and after. Both are false without alpha.
struct FrameAlpha {
  bool straight_in = false;
  bool straight_out = false;

  constexpr bool converts() const { return straight_in != straight_out; }
};

struct Conversion;

/// The stages that are left to the kernel that draws a lone layer, which is not scaled.
struct LateStages {
  const ChromaKey* key = nullptr;  ///< Where it could be scaled. The bytes are those after key().
  /// Where Backend::converts_as_it_draws says so. The bytes are those after convert() to RGBA64_LE.
  const Conversion* conversion = nullptr;
};

struct CompositeArgs {
  Target target;
  FrameAlpha alpha;
  std::span<const Layer> layers;  ///< Bottom first, in host memory.
  void* scratch = nullptr;        ///< kCompositeScratchBytes, if it is needed.
  LateStages late;

  /// 4:1:1 has one CUDA kernel, which reads a table of layers however few they are.
  bool needs_scratch() const { return layers.size() > 1 || target.src.format.chroma.x == 2; }
  /// The pixels that may change.
  Rect changed_area() const noexcept;
  /// Only then may layers have a scaling, and only where Backend::scales_as_it_draws says so.
  bool is_all_over() const noexcept;
};

inline constexpr std::size_t kCompositeScratchBytes = kMaxLayers * sizeof(Layer);

/// How main x mask x gain is worked out. Built by make_multiply().
struct MultiplyArgs {
  Target target;
  Image mask;  ///< Of the frame's size. Without `has_mask`, a GRAY8 image whose bytes are all 255.
  Scaling scaling;  ///< Of kPixels, from a mask of another size. See Backend::scales_as_it_draws.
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
};

/// One of an image's channels as a grey image of the same memory: its alpha, or 1 - alpha.
Image alpha_as_grey(Image image, bool inverted) noexcept;

MultiplyArgs make_multiply(const Target& target, const Image* mask, const MultiplyOptions& options,
                           const Scaling& scaling = {}) noexcept;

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

/// Resamples `src`, and writes the part `window` of the result.
struct ScaleArgs {
  Image src;
  AlphaMode alpha_mode;  ///< kPremultiplied filters the channels as they are.
  Scaling scaling;
  Rect window;
  Planes dst;  ///< In scaled_format(), and in the result's coordinates. RGB is premultiplied.
  int planes;  ///< How many that format has.
  /// Filters 1 - alpha too, for the operators that need it to more digits than alpha can tell.
  bool keeps_clear = false;
};

}  // namespace cudaops
