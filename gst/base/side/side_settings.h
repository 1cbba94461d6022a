// What an application asks of a side pad.
#pragma once

#include "base/side/schedule.h"

namespace cudaops {

/// What a pad's frames are to its element.
enum class Role {
  kLayer,
  kMask,     ///< By default, a frame of a clip lasts only to its own end.
  kReports,  ///< Only their metas are of use, and none is passed over.
};

enum class OnMissing { kDrop, kBlack, kAuto };
enum class ChannelChoice { kColor, kAlpha, kInverseAlpha, kAuto };
/// How a pad's picture was made of one with the main frame's shape.
enum class Fit { kAuto, kStretch, kLetterbox, kCrop };

/// The pad properties of these names. Each class of pad has some; none means left unset.
struct SideSettings : Schedule {
  bool repeat_after_eos = true;
  bool sync = true;
  bool required = false;
  OnMissing on_missing = OnMissing::kAuto;
  std::optional<guint64> max_repeat;
  guint64 missed = 0;
  ChannelChoice channel = ChannelChoice::kAuto;
  std::optional<bool> upright;
  Fit fit = Fit::kAuto;
};

}  // namespace cudaops
