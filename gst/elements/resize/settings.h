// The properties of cudatonemap, and those that cudaresize has besides.
#pragma once

#include "base/render/filter_taps.h"
#include "elements/resize/auto_exposure.h"
#include "elements/resize/geometry.h"
#include "elements/resize/source_meta.h"

namespace cudaops::resize {

enum class Deinterlace { kAuto, kNever };
enum class Fields { kFirst, kAll };

/// The initial values are what cudatonemap keeps.
struct Settings : AutoSettings {
  double source_peak;
  bool auto_exposure;
  bool dither;

  ScaleMethod method = ScaleMethod::kCatrom;
  SizingPolicy policy = SizingPolicy::kNone;
  unsigned border = 0;
  int crop_left = 0;
  int crop_right = 0;
  int crop_top = 0;
  int crop_bottom = 0;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  Deinterlace deinterlace = Deinterlace::kNever;
  Fields fields = Fields::kFirst;

  bool exposes() const { return exposure != 0 || auto_exposure; }
  /// How many progressive frames an interlaced one becomes.
  int frames() const {
    if (deinterlace == Deinterlace::kNever) return 0;
    return fields == Fields::kAll ? 2 : 1;
  }
};

/// What is to be done to one frame.
struct Request {
  Settings settings;
  FrameShape stored;
  Cutout cutout;
  Orientation remaining;  ///< How a viewer would rotate the result.
};

}  // namespace cudaops::resize
