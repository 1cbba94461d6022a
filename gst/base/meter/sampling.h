// How a component in a domain becomes the kernels' samples, and what those mean.
#pragma once

#include <gst/audio/audio.h>

#include <vector>

#include "base/meter/settings.h"
#include "core/meter_args.h"
#include "memory/device_context.h"
#include "memory/video_caps.h"

namespace cudaops {

/// A value in the domain is sample / per_unit. The other figures are in samples.
struct Sampling {
  double per_unit = 1;
  double middle = 0;         ///< Midway between black and white; silence, for audio.
  double default_floor = 1;  ///< One code above black.
  Sampler sampler;
  std::vector<float> table;  ///< For the sampler, which needs it in the back end's memory.
  bool audio = false;
};

Sampling video_sampling(const VideoStream& video, MeterComponent component, Domain domain);
Sampling audio_sampling(const GstAudioInfo& audio, Domain domain);

/// Linear light from a normalized value, for Sampler's kMatrixTable.
std::vector<float> light_curve(const GstVideoInfo& info);

/// One stream's sampling, with its table in a device's memory.
class HeldSampling {
 public:
  /// Within a job. It is made again only if the component or the domain changes.
  const Sampling& of(DeviceContext& device, const VideoStream& video, MeterComponent component,
                     Domain domain);

 private:
  Memo<std::pair<MeterComponent, Domain>, Sampling> sampling_;
  Scratch table_;
};

/// The region, counted from the picture's corner and clipped to it, and its zones.
ZoneGrid zone_grid(const MeterScope& scope, const Rect& picture);

}  // namespace cudaops
