// What the application asks of either analyser.
#pragma once

#include <gst/gst.h>

#include <string>

namespace cudaops {

enum class MeterComponent { kLuma, kRed, kGreen, kBlue, kAlpha };
enum class Domain { kRaw, kNormalized, kLinear };

/// What is measured. A window holds only measurements that agree on this.
struct MeterScope {
  MeterComponent component;
  Domain domain;
  int roi_x;
  int roi_y;
  int roi_width;
  int roi_height;
  int zone_columns;
  int zone_rows;

  bool operator==(const MeterScope&) const = default;
};

enum class LogErrors { kFatal, kWarn };

struct LogSettings {
  std::string location;
  bool append;
  LogErrors errors;
};

struct MeterSettings : MeterScope, LogSettings {
  bool post_messages;
  guint64 interval;
  bool stamp;
  bool attach_meta;
};

}  // namespace cudaops
