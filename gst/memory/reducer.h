// Reductions of a frame or a signal, and the memory that their results arrive in.
#pragma once

#include <span>

#include "memory/results.h"

namespace cudaops {

/// One figure that is wanted of a frame, for each zone of a grid.
struct Accumulator {
  Probe probe;
  Measure measure;
  ZoneGrid grid;  ///< Its region is not empty.
};

/// Queues reductions, and holds the tallies of the last. They lie behind a fence: kernels queued
/// later in the same job may read them at once, and the host does by way of await().
class Reducer {
 public:
  /// Tallies that are `for_kernels` lie in the device's own memory, and cost the host a copy.
  explicit Reducer(DeviceContext& device, bool for_kernels = false)
      : device_(device), for_kernels_(for_kernels) {}

  /// Maps the frame, and uploads what the accumulators read of it, once for all of them.
  void reduce(Job& job, GstBuffer* buffer, const VideoStream& stream,
              std::span<const Accumulator> accumulators);
  /// The same of an image that the device can reach.
  void reduce(Job& job, const Image& image, std::span<const Accumulator> accumulators);
  /// A signal in the device's memory counts as one accumulator, with a tally a channel.
  void reduce(Job& job, const Signal& signal, const Measure& measure);

  /// An accumulator's tallies, in memory that kernels can read. Nothing is waited for.
  const Tally* on_device(std::size_t accumulator) const {
    return tallies_.on_device() + starts_[accumulator];
  }
  /// The same, once they are complete. Only the first call after reduce() waits.
  std::span<const Tally> await(Job& job, std::size_t accumulator = 0);

 private:
  void reserve();
  MeterOutput output_for(std::size_t accumulator);

  DeviceContext& device_;
  bool for_kernels_;
  Scratch staging_;
  Scratch partials_;
  Results<Tally> tallies_;
  std::vector<std::size_t> starts_;  ///< Of each accumulator's tallies, and then their end.
  bool awaited_ = false;
};

}  // namespace cudaops
