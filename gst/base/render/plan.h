// What is to be drawn on one main frame. Sources fill it in, and the renderer carries it out.
#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "core/orientation.h"
#include "core/pixel_args.h"
#include "core/redact_args.h"
#include "memory/video_buffer.h"

namespace cudaops {

/// A picture that a source offers. It never changes.
struct LayerFrame {
  BufferRef buffer;
  std::shared_ptr<const VideoStream> stream;  ///< The caps that it came with.
  std::uint64_t content;                      ///< Frames with one number have the same pixels.
  Orientation orientation;                    ///< How a viewer would turn it.
  bool recurs = false;                        ///< It will show again, as a loop's frames do.

  /// Without planes.
  Image shape() const { return shape_of(buffer.get(), *stream); }
};

/// A number for LayerFrame::content that is unique in the process.
std::uint64_t new_content();

enum class Channel { kColor, kAlpha, kInverseAlpha };

/// What is wanted of a LayerFrame. It is cropped, turned, keyed, converted and scaled, in that
/// order.
struct View {
  int width;  ///< The size to scale it to; the one that it has by then for none.
  int height;
  Rect window;  ///< The part of that which shows.
  AlphaMode alpha_mode = AlphaMode::kPremultiplied;
  bool is_mask = false;  ///< Clipped to 0..1, and scaled channel by channel.
  Channel channel = Channel::kColor;
  std::optional<Rect> crop;  ///< The part to keep; not empty.
  Orientation turn;
  std::optional<ChromaKey> key;  ///< With a premultiplied `alpha_mode`, as its result is.
  std::optional<ColourChange> colour;
  // The renderer's choices:
  bool is_stamp = false;     ///< See stamps.h.
  bool keeps_clear = false;  ///< See ScaleArgs.

  bool operator==(const View&) const = default;
};

struct PlannedLayer {
  std::shared_ptr<const LayerFrame> frame;
  View view;
  Layer layer;  ///< All but its image. For a Redaction, just the area that its mask fills.
};

/// A picture to be laid with `over`, of which there may be thousands.
struct PlannedSprite {
  std::uint64_t content;
  Rect whole;  ///< What it is scaled to fill. It overlaps the frame.
  Opacity opacity;
  AlphaMode alpha_mode;
  bool is_plain;  ///< BGRA of that size, whose colour needs no change.
};

/// The pixels that some polygons cover. It never changes.
struct PolygonCoverage {
  std::vector<std::uint32_t> coverage;
  Rect bounds;
};

/// Regions, and how to hide them. The plan's layer, if it has one, is a mask that adds to them.
struct Redaction {
  Style style;
  unsigned colour;  ///< SDR 0xRRGGBB.
  int block;        ///< A multiple of 4.
  double mask_threshold;
  bool inverts;                                   ///< Hides all else instead.
  std::vector<Box> boxes;                         ///< At most kMaxBoxes; none is empty.
  std::shared_ptr<const PolygonCoverage> shapes;  ///< Or null.
};

struct Plan {
  /// In rising order of caution.
  enum class Verdict { kDraw, kBlack, kDrop };

  /// To composite the layers, to multiply by the first, if there is one, or to hide.
  std::variant<FrameAlpha, MultiplyOptions, Redaction> work;
  std::vector<PlannedLayer> layers;    ///< Bottom first.
  std::vector<Rect> changed;           ///< None is empty. With none, the frame passes as it is.
  std::vector<PlannedSprite> sprites;  ///< Below the layers; bottom first.
  /// The picture of sprite i. Few are ever asked for.
  std::function<std::shared_ptr<const LayerFrame>(std::size_t i)> frame_of_sprite;
  std::optional<ColourChange> colour_of_sprites;
  Verdict verdict = Verdict::kDraw;

  void withhold(Verdict how) { verdict = std::max(verdict, how); }
};

}  // namespace cudaops
