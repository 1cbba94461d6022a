// The exposure that a frame's own light asks for. It stays in the device's memory, so that no frame
// waits for the host.
#pragma once

#include "base/side/running_time.h"
#include "memory/reducer.h"

namespace cudaops::resize {

/// The properties of these names.
struct AutoSettings {
  double white;
  double exposure;
  double key;
  double most_stops;
  guint64 adaptation_time;
};

/// The limit of `exposure`, and of what is added to it.
inline constexpr int kMostStops = 10;
/// Steps count from this many stops.
inline constexpr int kLeastStopsInAll = -2 * kMostStops;
inline constexpr int kExposureSteps = 4 * kMostStops * kStepsPerStop + 1;

/// Lasts as long as the device does.
class AutoExposure {
 public:
  explicit AutoExposure(DeviceContext& device) : reducer_(device, true) {}

  /// Queues the work, and returns where the frame's step will be.
  const int* adapt(Job& job, const Image& frame, const Rect& area, const ColourSpace& space,
                   const AutoSettings& settings, const RunningSpan& time);
  /// The next frame that is not black takes its aim at once.
  void forget() { has_state_ = false; }

 private:
  Sampler make_sampler(DeviceContext& device, const Image& frame, const ColourSpace& space,
                       double white);
  double share_of_the_way(const RunningSpan& time, guint64 adaptation_time);

  Reducer reducer_;
  Memo<std::tuple<Format, bool, ColourSpace, double>, Sampler> sampler_;
  Scratch table_;
  Scratch state_;
  bool has_state_ = false;
  std::optional<Time> last_start_;
};

}  // namespace cudaops::resize
