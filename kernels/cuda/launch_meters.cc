#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/prefetch_plan.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long meter_fatbin[];

namespace cudaops::cuda {
namespace {

Module module{meter_fatbin};

struct Source {
  Kernel sum_ln;
  Kernel crossings;

  Kernel& kernel_for(const Measure& measure) {
    return measure.statistic == Statistic::kSumLn ? sum_ln : crossings;
  }
};

Source plane8{{&module, "sum_ln_plane8"}, {&module, "crossings_plane8"}};
Source plane16{{&module, "sum_ln_plane16"}, {&module, "crossings_plane16"}};
Source packed{{&module, "sum_ln_packed"}, {&module, "crossings_packed"}};
Source pixels{{&module, "sum_ln_pixels"}, {&module, "crossings_pixels"}};
/// By SampleType.
Source signals[] = {
    {{&module, "sum_ln_s16"}, {&module, "crossings_s16"}},
    {{&module, "sum_ln_f32"}, {&module, "crossings_f32"}},
    {{&module, "sum_ln_f64"}, {&module, "crossings_f64"}},
};
Kernel plane8_by_table{&module, "sum_ln_plane8_by_table"};
Kernel plane16_by_table{&module, "sum_ln_plane16_by_table"};
Kernel packed_by_table{&module, "sum_ln_packed_by_table"};
Kernel finish{&module, "finish"};

/// The plane is fetched while the last kernel ends and the table is copied, if L2 can hold it.
void look_at(const FrameMeterArgs& args, PrefetchPlan& ahead) {
  constexpr std::ptrdiff_t kMostBytes = 20 << 20;
  if (args.probe.kind != Probe::Kind::kCodeTable) return;
  ahead.add(args.probe.table, sizeof(float) << args.image.format.sample.depth);
  const int plane = args.image.format.components[args.probe.component].plane;
  Image alone = args.image;
  alone.planes = {};
  alone.planes[plane] = args.image.planes[plane];
  if (alone.planes[plane].stride * args.grid.region.height() <= kMostBytes)
    ahead.add(alone, args.grid.region);
}

/// start(blocks) queues the kernel that measures the parts.
template <typename Args, typename Start>
Status reduce(const Args& args, int cells, std::size_t samples_in_cell, const Context& context,
              Start start) {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  // As many blocks as run at once: a second wave would leave most of the device idle.
  const int parts = std::clamp(processors * kMeterBlocksPerProcessor / cells, 1,
                               most_parts(samples_in_cell, cells));
  const Status status = start(Grid{static_cast<unsigned>(parts), static_cast<unsigned>(cells)});
  if (!status.ok()) return status;
  const FinishParams params{args.output, args.measure.statistic, parts};
  return launch(finish, {static_cast<unsigned>(cells)}, {kMeterThreads}, context, {params});
}

struct Choice {
  Kernel& kernel;
  bool prefetches = false;  ///< Its first parameter is a PrefetchPlan.
};

Choice choose_kernel(const FrameMeterArgs& args) {
  using enum Probe::Kind;
  const Format& format = args.image.format;
  const Probe::Kind kind = args.probe.kind;
  const bool narrow = format.sample.bytes == 1;
  const bool shares_table =
      args.measure.statistic == Statistic::kSumLn && format.sample.depth <= kMostSharedTableBits;
  if (format.components[args.probe.component].step == format.sample.bytes &&
      !format.sample.big_endian) {
    if (kind == kCode) return {(narrow ? plane8 : plane16).kernel_for(args.measure)};
    if (kind == kCodeTable && shares_table)
      return {.kernel = narrow ? plane8_by_table : plane16_by_table, .prefetches = true};
  }
  if (format.is_packed_rgb(1) && has_aligned_groups(format, args.image.planes)) {
    if (kind == kWeighted) return {packed.kernel_for(args.measure)};
    if (kind == kWeightedTable && shares_table)
      return {.kernel = packed_by_table, .prefetches = true};
  }
  return {pixels.kernel_for(args.measure)};
}

}  // namespace

Status measure_frame(const FrameMeterArgs& args, const Context& context) noexcept {
  const Rect& region = args.grid.region;
  const auto samples = static_cast<std::size_t>(region.width()) * region.height();
  return reduce(args, args.grid.count(), samples / args.grid.count(), context, [&](Grid blocks) {
    const Choice choice = choose_kernel(args);
    if (!choice.prefetches) return launch(choice.kernel, blocks, {kMeterThreads}, context, {args});
    PrefetchPlan ahead{.blocks = blocks.columns * blocks.rows};
    ahead.distance = ahead.blocks;
    look_at(args, ahead);
    return launch(choice.kernel, blocks, {kMeterThreads}, context, {ahead, args});
  });
}

Status measure_signal(const SignalMeterArgs& args, const Context& context) noexcept {
  Kernel& kernel = signals[static_cast<int>(args.signal.type)].kernel_for(args.measure);
  return reduce(args, args.signal.channels, args.signal.length, context, [&](Grid blocks) {
    return launch(kernel, blocks, {kMeterThreads}, context, {args});
  });
}

}  // namespace cudaops::cuda
