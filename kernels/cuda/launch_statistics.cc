#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long statistics_fatbin[];

namespace cudaops::cuda {
namespace {

Module statistics_module{statistics_fatbin};
Kernel statistics_of_planes[] = {{&statistics_module, "statistics_plane8"},
                                 {&statistics_module, "statistics_plane16"}};
Kernel statistics_of_packed{&statistics_module, "statistics_packed"};
Kernel statistics_of_pixels{&statistics_module, "statistics_pixels"};

Kernel& statistics_kernel(const StatisticsArgs& args) {
  if (args.reads_plane()) return statistics_of_planes[args.kept_bytes() - 1];
  const bool is_packed = args.image.format.is_packed_rgb(1) && args.plane().is_aligned_to(4) &&
                         args.quantizer.sampler.kind == Sampler::Kind::kWeighted &&
                         !args.quantizer.has_light && args.light_table == nullptr;
  return is_packed ? statistics_of_packed : statistics_of_pixels;
}

}  // namespace

Status statistics(const StatisticsArgs& args, const Context& context) noexcept {
  constexpr int kUnit = Thumbnail::kUnit;
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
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
  const int room = processors * kStatisticsBlocksPerProcessor / grid.count() * kStatisticsThreads;
  const int strip_units =
      std::clamp(divide_up(units, std::max(room / runs, 1)), kLeastStripUnits, kMostStripUnits);
  const int blocks = divide_up(runs * divide_up(units, strip_units), kStatisticsThreads);
  const int strip_rows = strip_units * kUnit;
  return launch(statistics_kernel(args),
                {static_cast<unsigned>(blocks), static_cast<unsigned>(grid.count())},
                {kStatisticsThreads}, context, {args, strip_rows});
}

}  // namespace cudaops::cuda
