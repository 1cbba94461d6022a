#include "memory/reducer.h"

#include <utility>

#include "core/partial.h"

namespace cudaops {

void Reducer::reduce(Job& job, GstBuffer* buffer, const VideoStream& stream,
                     std::span<const Accumulator> accumulators) {
  Rect area;
  unsigned components = 0;
  for (const Accumulator& one : accumulators) {
    area = area.hull(one.grid.region);
    components |= one.probe.components_read();
  }
  reduce(job, job.read(buffer, stream, area, components, staging_), accumulators);
}

void Reducer::reduce(Job& job, const Image& image, std::span<const Accumulator> accumulators) {
  starts_.assign(1, 0);
  for (const Accumulator& one : accumulators) starts_.push_back(starts_.back() + one.grid.count());
  reserve();
  for (std::size_t i = 0; i < accumulators.size(); ++i) {
    const Accumulator& one = accumulators[i];
    job.run(&Backend::measure_frame,
            FrameMeterArgs{image, one.probe, one.grid, one.measure, output_for(i)});
  }
}

void Reducer::reduce(Job& job, const Signal& signal, const Measure& measure) {
  starts_ = {0, static_cast<std::size_t>(signal.channels)};
  reserve();
  job.run(&Backend::measure_signal, SignalMeterArgs{signal, measure, output_for(0)});
}

std::span<const Tally> Reducer::await(Job& job, std::size_t accumulator) {
  if (!std::exchange(awaited_, true)) tallies_.fetch(job, starts_.back());
  const Tally* all = tallies_.on_host();
  return {all + starts_[accumulator], all + starts_[accumulator + 1]};
}

void Reducer::reserve() {
  awaited_ = false;
  tallies_.reserve(device_, divide_up<std::size_t>(starts_.back(), kMaxParts) * kMaxParts,
                   for_kernels_);
}

MeterOutput Reducer::output_for(std::size_t accumulator) {
  return {tallies_.on_device() + starts_[accumulator], ResultType::kTally,
          partials_.reserve(device_, kMeterScratchBytes)};
}

}  // namespace cudaops
