// What the application asks of cudaalphacomp and its layers, and what that comes to.
#pragma once

#include "base/render/pass.h"
#include "base/side/pad_source.h"
#include "elements/alphacomp/geometry.h"
#include "elements/alphacomp/overlay_offer.h"

namespace cudaops::alphacomp {

enum class ModeChoice { kAuto, kStraight, kPremultiplied, kMatte, kChromaKey };
enum class ConvertColor { kAuto, kAlways, kNever };
enum class EndWith { kMain, kLayers };

inline constexpr int kInherit = -1;

struct Settings {
  int op;  ///< An index into operators::kAll.
  ModeChoice input_mode;
  ModeChoice output_mode;
  DrawOverlays draw_overlays;
  double graphics_white;
  EndWith end_with;
};

struct LayerSettings : LayerGeometry {
  double alpha;
  unsigned zorder;
  int op;  ///< Or kInherit.
  ModeChoice mode;
  ScaleMethod method;
  ConvertColor convert_color;
  unsigned key_color;
  double key_similarity;
  double key_blend;
  double key_spill;
};

GType layer_pad_type();
inline Guarded<LayerSettings>& layer_settings_of(void* pad) {
  return data_of<Guarded<LayerSettings>>(pad);
}

FrameAlpha frame_alpha(const Settings& settings, const Format& format);

/// Nothing if the layer cannot change the frame. Throws Error.
std::optional<Item> item_of(const Settings& settings, const LayerSettings& layer,
                            const SideFrame& shown, const MainFrame& frame);

}  // namespace cudaops::alphacomp
