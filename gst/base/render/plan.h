// What is to be drawn on one main frame. Sources fill it in, and the renderer carries it out.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "core/pixel_args.h"
#include "memory/video_caps.h"

namespace cudaops {

/// A picture that a source offers. It never changes.
struct LayerFrame {
  BufferRef buffer;
  std::shared_ptr<const VideoStream> stream;  ///< The caps that it came with.
  std::uint64_t content;                      ///< Frames with one number have the same pixels.

  /// Without planes.
  Image shape() const { return shape_of(buffer.get(), *stream); }
};

/// A number for LayerFrame::content that is unique in the process.
std::uint64_t new_content();

enum class Channel { kColor, kAlpha, kInverseAlpha };

/// What is wanted of a LayerFrame.
struct View {
  int width;  ///< The size to scale it to; its own for none.
  int height;
  Rect window;  ///< The part of that which shows.
  AlphaMode alpha_mode = AlphaMode::kPremultiplied;
  bool is_mask = false;  ///< Clipped to 0..1, and scaled channel by channel.
  Channel channel = Channel::kColor;
  bool is_stamp = false;  ///< The renderer's choice: see stamps.h.

  bool operator==(const View&) const = default;
};

struct PlannedLayer {
  std::shared_ptr<const LayerFrame> frame;
  View view;
  Layer layer;  ///< All but its image. A mask needs none.
};

struct Plan {
  /// In rising order of caution.
  enum class Verdict { kDraw, kBlack, kDrop };

  /// To composite the layers, or to multiply by the first, if there is one.
  std::variant<FrameAlpha, MultiplyOptions> work;
  std::vector<PlannedLayer> layers;  ///< Bottom first.
  std::vector<Rect> changed;         ///< None is empty. With none, the frame passes as it is.
  Verdict verdict = Verdict::kDraw;

  void withhold(Verdict how) { verdict = std::max(verdict, how); }
};

}  // namespace cudaops
