// A reduction of a frame or of samples, and the memory that its results arrive in.
#pragma once

#include <span>

#include "memory/job.h"

namespace cudaops {

/// Memory that kernels write and the host reads.
class Results {
 public:
  /// What it held may be lost. Results that are `for_kernels` lie in the device's own memory.
  std::uint8_t* reserve(DeviceContext& device, std::size_t bytes, bool for_kernels = false) {
    if (bytes <= size_) return block_.get();
    size_ = 0;
    block_ = for_kernels ? nullptr : device.allocate_results(bytes);
    fetched_.resize(block_ ? 0 : bytes);
    if (!block_) block_ = device.allocate(bytes);
    size_ = bytes;
    return block_.get();
  }

  /// Waits for the job, and returns where the host finds them.
  std::uint8_t* fetch(Job& job, std::ptrdiff_t bytes) {
    if (!fetched_.empty())
      job.device().copy(Direction::kToHost, {fetched_.data(), bytes}, {block_.get(), bytes}, bytes,
                        1);
    job.wait();
    return fetched_.empty() ? block_.get() : fetched_.data();
  }

 private:
  Block block_;
  std::size_t size_ = 0;
  std::vector<std::uint8_t> fetched_;  ///< Not empty if the host cannot read the block.
};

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
            FrameMeterArgs{{image, sampler, grid}, measure, output_for(grid.count())});
  }
  void reduce(Job& job, const Samples& samples, const Measure& measure) {
    job.run(&Backend::measure_samples,
            SampleMeterArgs{samples, measure, output_for(samples.channels)});
  }

  /// For kernels that are queued later in the same job. Nothing is waited for.
  const Tally* on_device() const { return static_cast<const Tally*>(on_device_); }
  std::span<const Tally> await(Job& job) {
    return {reinterpret_cast<const Tally*>(tallies_.fetch(job, count_ * sizeof(Tally))), count_};
  }

 private:
  MeterOutput output_for(std::size_t count) {
    count_ = count;
    on_device_ = tallies_.reserve(device_, kMaxParts * sizeof(Tally), for_kernels_);
    return {on_device_, ResultType::kTally, partials_.reserve(device_, kMeterScratchBytes)};
  }

  DeviceContext& device_;
  bool for_kernels_;
  Scratch partials_;
  Results tallies_;
  void* on_device_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace cudaops
