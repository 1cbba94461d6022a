// What is to be drawn: items on a target. Elements fill in a Pass, and the Renderer draws it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/render/filter_taps.h"
#include "base/render/source_frame.h"
#include "core/colour.h"

namespace cudaops {

enum class Channel { kColor, kAlpha, kInverseAlpha };

/// Whether a chroma sample lies on the first pixel that it covers, or else in their middle.
struct ChromaSite {
  bool is_cosited_x = false;
  bool is_cosited_y = false;

  bool operator==(const ChromaSite&) const = default;
};

/// How a picture is read: it is cropped, rotated, keyed, converted and scaled, in that order.
struct SourceOptions {
  Channel channel = Channel::kColor;
  Rect crop;  ///< Stored pixels. Empty for all.
  Orientation orientation;
  std::optional<ChromaKey> key;  ///< Of straight colour.
  std::optional<ColourChange> colour;
  ScaleMethod method = ScaleMethod::kTriangle;
  AlphaMode alpha_mode = AlphaMode::kStraight;
  bool is_mask = false;       ///< Clipped to 0..1, and scaled channel by channel.
  bool swaps_fields = false;  ///< Its first field is the target's second.
  /// With one, chroma is interpolated from there. Without, it is repeated over its pixels.
  std::optional<ChromaSite> site;

  bool operator==(const SourceOptions&) const = default;
};

/// A picture or a solid colour.
struct Source : SourceOptions {
  /// Its planes count only without a `frame`. They are then in the device's memory, and nothing
  /// that is made of them is kept.
  Image image;
  std::shared_ptr<const SourceFrame> frame;
  std::optional<std::array<float, 3>> solid;  ///< R'G'B', in the target's own colour space.
  bool is_overlay = false;                    ///< One of many, which may share an atlas.

  Rect cropped() const { return crop.empty() ? image.bounds() : crop; }
};

struct Item {
  std::shared_ptr<const Source> source;
  Rect rect;  ///< What the source is scaled to fill. It overlaps the target, and may reach past it.
  Opacity opacity;
  Operator op = operators::kOver;
  std::optional<Rect> clip;  ///< Nothing is drawn outside it. Not for overlays, or with Resampling.

  Rect area() const { return clip ? rect.intersection(*clip) : rect; }
  bool is_scaled() const {
    const Rect part = source->cropped();
    return source->orientation.size(part.width(), part.height()) !=
           std::pair(rect.width(), rect.height());
  }
};

/// For a target that is made anew, with no backdrop. Its items cover it, do not overlap, and cut no
/// chroma sample. On interlaced 4:2:0, their top edges are multiples of 4.
struct Resampling {
  ChromaSite site;
  /// Follows the scaling of each picture; or null. It is in the device's memory.
  const Conversion* conversion = nullptr;
  bool dithers = false;  ///< With a conversion.
};

struct Pass {
  std::vector<Item> items;  ///< Bottom first, but solids and overlays lie below all others.
  FrameAlpha alpha;
  std::optional<Resampling> resampling;
};

/// The parts of a target that a pass may change. None is empty.
std::vector<Rect> damage_of(const Pass& pass, const Rect& target);

/// Reads all of a frame.
std::shared_ptr<Source> frame_source(std::shared_ptr<const SourceFrame> frame);

/// The same, as a mask.
std::shared_ptr<const Source> mask_source(std::shared_ptr<const SourceFrame> frame, Channel channel,
                                          Orientation orientation, const Rect& crop = {});

/// A source for an SDR colour 0xRRGGBB, on video of this space. `white` is in cd/m2.
std::shared_ptr<const Source> solid_source(unsigned colour, const ColourSpace& space, double white);

}  // namespace cudaops
