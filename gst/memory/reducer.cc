#include "memory/reducer.h"

#include <utility>

#include "core/partial.h"

namespace cudaops {

void Reducer::reduce(Job& job, GstBuffer* buffer, const VideoStream& stream,
                     std::span<const Accumulator> accumulators) {
  MappedImage mapped = job.map(buffer, stream, GST_MAP_READ);
  if (!mapped.reachable) {
    Rect area;
    for (const Accumulator& one : accumulators) area = area.hull(one.grid.region);
    for (int c = 0; c < kComponents; ++c) {
      const bool is_read = std::ranges::any_of(accumulators, [&](const Accumulator& one) {
        return !one.probe.reads_one_component() || one.probe.component == c;
      });
      if (!is_read) mapped.image.format.components[c] = {};
    }
    mapped.image = job.upload(mapped.image, area, staging_);
  }
  reduce(job, mapped.image, accumulators);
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
  if (!std::exchange(awaited_, true)) {
    if (!fetched_.empty()) {
      const auto bytes = static_cast<std::ptrdiff_t>(starts_.back() * sizeof(Tally));
      engine_.copy(Direction::kToHost, {reinterpret_cast<std::uint8_t*>(fetched_.data()), bytes},
                   {results_.get(), bytes}, bytes, 1);
    }
    job.wait();
  }
  const Tally* all = fetched_.empty() ? tallies_ : fetched_.data();
  return {all + starts_[accumulator], all + starts_[accumulator + 1]};
}

void Reducer::reserve() {
  awaited_ = false;
  if (starts_.back() <= capacity_) return;
  const std::size_t wanted = divide_up<std::size_t>(starts_.back(), kMaxParts) * kMaxParts;
  capacity_ = 0;
  results_ = for_kernels_ ? nullptr : engine_.allocate_results(wanted * sizeof(Tally));
  fetched_.resize(results_ ? 0 : wanted);
  if (!results_) results_ = engine_.allocate(wanted * sizeof(Tally));
  tallies_ = reinterpret_cast<Tally*>(results_.get());
  capacity_ = wanted;
}

MeterOutput Reducer::output_for(std::size_t accumulator) {
  return {tallies_ + starts_[accumulator], ResultType::kTally,
          partials_.reserve(engine_, kMeterScratchBytes)};
}

}  // namespace cudaops
