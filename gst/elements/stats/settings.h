// The properties of cudastats, besides those of every meter.
#pragma once

#include <gst/gst.h>

#include <string>

namespace cudaops {

struct StatsSettings {
  double dark_level;
  double bright_level;
  int bins;
  bool light_levels;
  double black_share;
  guint64 black_duration;
  guint64 flat_duration;
  double freeze_threshold;
  guint64 freeze_duration;
  guint64 bars_duration;
  double scene_threshold;
  std::string event_location;
};

}  // namespace cudaops
