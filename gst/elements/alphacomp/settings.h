// What the application asks of cudaalphacomp and its layers, and what that comes to.
#pragma once

#include <optional>

#include "core/pixel_args.h"

namespace cudaops::alphacomp {

enum class ModeChoice { kAuto, kStraight, kPremultiplied, kMatte };

inline constexpr int kInherit = -1;

struct Settings {
  int op;  ///< An index into operators::kAll.
  ModeChoice input_mode;
  ModeChoice output_mode;
};

struct LayerSettings {
  int x;
  int y;
  int width;
  int height;
  double alpha;
  unsigned zorder;
  int op;  ///< Or kInherit.
  ModeChoice mode;
};

FrameAlpha frame_alpha(const Settings& settings, const Format& format);

struct Size {
  std::int64_t width;
  std::int64_t height;
};

/// The size that a layer is drawn at. It may be beyond the limit.
Size drawn_size(const LayerSettings& layer, int own_width, int own_height);

/// A layer of that size, all but its image; nothing if it cannot change the frame.
std::optional<Layer> place(const Settings& settings, const LayerSettings& layer, Size size,
                           const Rect& frame);

}  // namespace cudaops::alphacomp
