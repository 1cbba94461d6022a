// What the kernels that composite are given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/box.h"
#include "core/chroma_key.h"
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

/// An image, how it is read, and how it is drawn.
struct alignas(16) Layer {
  Rect area;  ///< What it covers: not empty, and within both the frame and the image.
  /// Whole chroma samples where the target holds it already. They are written again only if a
  /// later layer touches them, so that their bytes do not depend on there being one.
  Rect blitted;
  int x = 0;  ///< Where the image's top left corner lies in the frame.
  int y = 0;
  Opacity opacity;
  AlphaMode alpha_mode = AlphaMode::kStraight;
  bool is_keyed = false;
  bool clips = false;   ///< Colour is clipped to 0..1 as it is read, as a mask's is.
  bool to_yuv = false;  ///< It decodes to R'G'B', and the target is YUV.
  Operator op = operators::kOver;
  Image image;
  Scaling scaling;  ///< If it applies, `area`, `x` and `y` speak of the scaled image.
  ChromaKey key{};

  constexpr bool is_opaque() const {
    return !image.format.has_alpha && alpha_mode != AlphaMode::kMatte && !is_keyed;
  }

  /// Whether nothing below it shows through.
  constexpr bool hides() const {
    return op.method == Method::kOver && is_opaque() && opacity.complement == 0;
  }

  /// Whether it is read as it is stored, with no more than a decoding.
  constexpr bool is_plain() const {
    return !scaling.applies() && !is_keyed && alpha_mode != AlphaMode::kMatte;
  }

  /// The mode of its pixels once they have been keyed and scaled.
  constexpr AlphaMode mode_as_read() const {
    return is_plain() ? alpha_mode : AlphaMode::kPremultiplied;
  }
};

inline constexpr int kMaxLayers = 64;
inline constexpr int kMaxOverlays = 32768;

/// A layer cut down to what labels and boxes need, which come by the thousand. It leaves out the
/// area, as they move far more often than they change.
struct Overlay {
  enum class Kind : std::uint8_t { kBgra, kRgba64, kSolid };

  Plane pixels;  ///< From the area's corner; aligned to a pixel.
  Opacity opacity;
  AlphaMode alpha_mode;  ///< No matte.
  Kind kind;
  std::array<std::uint16_t, 3> solid{};

  constexpr bool operator==(const Overlay&) const = default;
};

/// Whether the frame's colour is straight before and after. Both are false without alpha.
struct FrameAlpha {
  bool straight_in = false;
  bool straight_out = false;
  /// What lies under the layers. Unless it is the frame, that is in place and is not read, and
  /// every pixel under a layer is written.
  enum class Backdrop : std::uint8_t { kFrame, kClear, kBlack } backdrop = Backdrop::kFrame;

  constexpr bool reads_frame() const { return backdrop == Backdrop::kFrame; }
  constexpr bool converts() const { return reads_frame() && straight_in != straight_out; }
};

/// Draws the overlays, and then the layers, bottom first. YUV is composited as Y', B' - Y' and
/// R' - Y', so the target's coding is without_matrix(), as is a layer's that has the same matrix.
struct CompositeArgs {
  Target target;
  FrameAlpha alpha;
  std::span<const Layer> layers;       ///< In host memory.
  std::span<const Box> overlay_areas;  ///< Likewise. None is empty, or outside the frame.
  const Overlay* overlays = nullptr;   ///< One for each of those.
  void* scratch = nullptr;             ///< Of scratch_bytes().

  /// Tables up to this size go with a kernel's arguments.
  static constexpr std::size_t kInlineBytes = 3456;

  std::size_t scratch_bytes() const {
    const std::size_t bytes = layers.size_bytes() + overlay_areas.size_bytes();
    return bytes > kInlineBytes ? bytes : 0;
  }

  /// The pixels that may change.
  Rect changed_area() const {
    if (alpha.converts()) return target.src.bounds();
    Rect area;
    for (const Layer& layer : layers) area = area.hull(layer.area);
    for (const Box& box : overlay_areas) area = area.hull(box.rect());
    return area;
  }

  /// Whether scaling must filter 1 - alpha too: these operators can leave so little alpha that
  /// straight colour needs more of its digits than alpha can tell.
  bool keeps_clear() const {
    return alpha.straight_out && std::ranges::any_of(layers, [](const Layer& layer) {
             return layer.op.method == Method::kPorterDuff;
           });
  }
};

/// Writes the area of a layer as it is read, before its opacity, to planes of floats.
struct Resolve {
  Layer layer;
  Image dst;  ///< In float_format(). Its coding has the luma weights for Layer::to_yuv.
};

/// In host memory. None reads what another writes.
using ResolveArgs = std::span<const Resolve>;

}  // namespace cudaops
