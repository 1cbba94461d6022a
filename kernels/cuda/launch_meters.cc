#include "cuda/launches.h"

namespace cudaops::cuda {
namespace {

/// By Statistic.
using Kernels = Kernel[2];

Kernels plane8{{meter_fatbin, "sum_ln_plane8"}, {meter_fatbin, "crossings_plane8"}};
Kernels plane16{{meter_fatbin, "sum_ln_plane16"}, {meter_fatbin, "crossings_plane16"}};
Kernels packed{{meter_fatbin, "sum_ln_packed"}, {meter_fatbin, "crossings_packed"}};
Kernels pixels{{meter_fatbin, "sum_ln_pixels"}, {meter_fatbin, "crossings_pixels"}};
/// By SampleType.
Kernels of_samples[] = {
    {{meter_fatbin, "sum_ln_s16"}, {meter_fatbin, "crossings_s16"}},
    {{meter_fatbin, "sum_ln_f32"}, {meter_fatbin, "crossings_f32"}},
    {{meter_fatbin, "sum_ln_f64"}, {meter_fatbin, "crossings_f64"}},
};
Kernel plane8_by_table{meter_fatbin, "sum_ln_plane8_by_table"};
Kernel plane16_by_table{meter_fatbin, "sum_ln_plane16_by_table"};
Kernel packed_by_table{meter_fatbin, "sum_ln_packed_by_table"};
Kernel finish{meter_fatbin, "finish"};
Kernel statistics_of_planes[] = {{statistics_fatbin, "statistics_plane8"},
                                 {statistics_fatbin, "statistics_plane16"}};
Kernel statistics_of_packed{statistics_fatbin, "statistics_packed"};
Kernel statistics_of_pixels{statistics_fatbin, "statistics_pixels"};

template <typename Args>
void reduce(Kernel& kernel, const Args& args, int cells, std::size_t samples_in_cell,
            Queue& queue) {
  // As many blocks as run at once: a second wave would leave most of the device idle.
  const int parts = std::clamp(queue.processors() * kMeterBlocksPerProcessor / cells, 1,
                               most_parts(samples_in_cell, cells));
  const Grid blocks{parts, cells};
  queue.launch(kernel, blocks, {kMeterThreads}, {args});
  queue.launch(finish, {blocks.rows}, {kMeterThreads},
               {args.output, args.measure.statistic, parts});
}

bool is_packed(const SampledFrame& frame) {
  return frame.image.format.is_packed_rgb(1) && frame.plane().is_aligned_to(4);
}

Kernel& frame_kernel(const FrameMeterArgs& args) {
  using enum Sampler::Kind;
  const Sample& sample = args.image.format.sample;
  const Sampler::Kind kind = args.sampler.kind;
  const auto statistic = static_cast<int>(args.measure.statistic);
  const bool narrow = sample.bytes == 1;
  const bool shares_table =
      args.measure.statistic == Statistic::kSumLn && sample.depth <= kMostSharedTableBits;
  if (args.has_plain_plane()) {
    if (kind == kCode) return (narrow ? plane8 : plane16)[statistic];
    if (kind == kCodeTable && shares_table) return narrow ? plane8_by_table : plane16_by_table;
  }
  if (is_packed(args)) {
    if (kind == kWeighted) return packed[statistic];
    if (kind == kWeightedTable && shares_table) return packed_by_table;
  }
  return pixels[statistic];
}

Kernel& statistics_kernel(const StatisticsArgs& args) {
  if (args.reads_plane()) return statistics_of_planes[args.kept_bytes() - 1];
  const bool is_weighted = args.sampler.kind == Sampler::Kind::kWeighted && !args.has_light &&
                           args.light_table == nullptr;
  return is_weighted && is_packed(args) ? statistics_of_packed : statistics_of_pixels;
}

}  // namespace

void measure_frame(const FrameMeterArgs& args, Queue& queue) {
  const Rect& region = args.grid.region;
  const auto samples = static_cast<std::size_t>(region.width()) * region.height();
  reduce(frame_kernel(args), args, args.grid.count(), samples / args.grid.count(), queue);
}

void measure_samples(const SampleMeterArgs& args, Queue& queue) {
  Kernel& kernel =
      of_samples[static_cast<int>(args.samples.type)][static_cast<int>(args.measure.statistic)];
  reduce(kernel, args, args.samples.channels, args.samples.length, queue);
}

void statistics(const StatisticsArgs& args, Queue& queue) {
  constexpr int kUnit = Thumbnail::kUnit;
  const ZoneGrid& grid = args.grid;
  const int run = 16 / args.kept_bytes();
  // The most that a zone has.
  int runs = 1;
  int units = 1;
  for (int i = 0; i < std::max(grid.columns, grid.rows); ++i) {
    const Rect zone = grid.zone(i % grid.rows * grid.columns + i % grid.columns);
    runs = std::max(runs, divide_up(zone.right, run) - zone.left / run);
    units = std::max(units, divide_up(zone.bottom, kUnit) - zone.top / kUnit);
  }
  // One wave of blocks, if the strips can be high enough.
  const int room =
      queue.processors() * kStatisticsBlocksPerProcessor / grid.count() * kStatisticsThreads;
  const int strip_units =
      std::clamp(divide_up(units, std::max(room / runs, 1)), kLeastStripUnits, kMostStripUnits);
  const int blocks = divide_up(runs * divide_up(units, strip_units), kStatisticsThreads);
  const int strip_rows = strip_units * kUnit;
  queue.launch(statistics_kernel(args), {blocks, grid.count()}, {kStatisticsThreads},
               {args, strip_rows});
}

}  // namespace cudaops::cuda
