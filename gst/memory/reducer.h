// A reduction of a frame or of samples, and the memory that its results arrive in.
#pragma once

#include <span>

#include "core/partial.h"
#include "memory/results.h"

namespace cudaops {

/// Queues reductions, and holds the tallies of the last: one for each zone or channel.
class Reducer {
 public:
  /// Tallies that are `for_kernels` lie in the device's own memory, and cost the host a copy.
  explicit Reducer(DeviceContext& device, bool for_kernels = false)
      : device_(device), for_kernels_(for_kernels) {}

  /// The input is in the device's memory. The grid's region is not empty.
  void reduce(Job& job, const Image& image, const Sampler& sampler, const ZoneGrid& grid,
              const Measure& measure) {
    job.run(&Backend::measure_frame,
            FrameMeterArgs{image, sampler, grid, measure, output_for(grid.count())});
  }
  void reduce(Job& job, const Samples& samples, const Measure& measure) {
    job.run(&Backend::measure_samples,
            SampleMeterArgs{samples, measure, output_for(samples.channels)});
  }

  /// For kernels that are queued later in the same job. Nothing is waited for.
  const Tally* on_device() const { return tallies_.on_device(); }
  std::span<const Tally> await(Job& job) {
    tallies_.fetch(job, count_);
    return {tallies_.on_host(), count_};
  }

 private:
  MeterOutput output_for(std::size_t count) {
    count_ = count;
    tallies_.reserve(device_, kMaxParts, for_kernels_);
    return {tallies_.on_device(), ResultType::kTally,
            partials_.reserve(device_, kMeterScratchBytes)};
  }

  DeviceContext& device_;
  bool for_kernels_;
  Scratch partials_;
  Results<Tally> tallies_;
  std::size_t count_ = 0;
};

}  // namespace cudaops
