// How a component in a domain becomes the kernels' samples, and what those mean.
#pragma once

#include <gst/audio/audio.h>

#include <vector>

#include "base/meter/settings.h"
#include "core/meter_args.h"
#include "memory/video_caps.h"

namespace cudaops {

/// A value in the domain is sample / per_unit. The other figures are in samples.
struct Sampling {
  double per_unit = 1;
  double middle = 0;         ///< Midway between black and white; silence, for audio.
  double default_floor = 1;  ///< One code above black.
  Probe probe;
  bool audio = false;
};

struct VideoSampling {
  Sampling sampling;
  std::vector<float> table;  ///< For the probe, which needs it in the back end's memory.
};

VideoSampling video_sampling(const VideoStream& video, MeterComponent component, Domain domain);
Sampling audio_sampling(const GstAudioInfo& audio, Domain domain);

/// The region, clipped to the frame, and its zones.
ZoneGrid zone_grid(const Subject& subject, const Rect& frame);

}  // namespace cudaops
