// What an application asks of a side pad.
#pragma once

#include <algorithm>

#include "base/side/main_time.h"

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

/// When a layer shows, in the main stream's stream time. The pad properties of these names.
struct Schedule {
  guint64 start_time = GST_CLOCK_TIME_NONE;
  guint64 end_time = GST_CLOCK_TIME_NONE;
  guint64 fade_in = 0;
  guint64 fade_out = 0;
  bool loop = false;

  /// Whether the clip's own timestamps no longer say when it shows.
  bool moves_the_clip() const { return loop || GST_CLOCK_TIME_IS_VALID(start_time); }

  bool hides(const FrameRequest& request) const {
    return request.stream_moment() < known_time(start_time) || is_over(request);
  }

  bool is_over(const FrameRequest& request) const {
    return GST_CLOCK_TIME_IS_VALID(end_time) && request.stream_start() >= known_time(end_time);
  }

  /// Whether it fades out at the end of its clip.
  bool fades_with_clip() const { return fade_out != 0 && !GST_CLOCK_TIME_IS_VALID(end_time); }

  /// `appeared` stands in for a start time, and `left`, of the clip, for an end time.
  double fade(const FrameRequest& request, Time appeared, std::optional<Time> left) const {
    const auto ramp = [](Time elapsed, guint64 length) {
      return length == 0
                 ? 1
                 : std::clamp(static_cast<double>(elapsed) / static_cast<double>(length), 0.0, 1.0);
    };
    const Time now = request.stream_start();
    if (const std::optional<Time> end = known_time(end_time)) left = *end - now;
    const std::optional<Time> start = known_time(start_time);
    // Time that has gone back to before it appeared does not take it away again.
    const bool has_appeared = !start && now < appeared;
    return (has_appeared ? 1 : ramp(now - start.value_or(appeared), fade_in)) *
           (left ? ramp(*left, fade_out) : 1);
  }
};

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
