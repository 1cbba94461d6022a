#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/layout_of.h"
#include "cuda/params.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long meter_fatbin[];

namespace cudaops::cuda {
namespace {

Module module{meter_fatbin};

struct KernelPair {
  Kernel sum_ln;
  Kernel crossings;

  Kernel& kernel_for(const Measure& measure) {
    return measure.statistic == Statistic::kSumLn ? sum_ln : crossings;
  }
};

KernelPair plane8{{&module, "sum_ln_plane8"}, {&module, "crossings_plane8"}};
KernelPair plane16{{&module, "sum_ln_plane16"}, {&module, "crossings_plane16"}};
KernelPair packed{{&module, "sum_ln_packed"}, {&module, "crossings_packed"}};
KernelPair pixels{{&module, "sum_ln_pixels"}, {&module, "crossings_pixels"}};
/// By SampleType.
KernelPair of_samples[] = {
    {{&module, "sum_ln_s16"}, {&module, "crossings_s16"}},
    {{&module, "sum_ln_f32"}, {&module, "crossings_f32"}},
    {{&module, "sum_ln_f64"}, {&module, "crossings_f64"}},
};
Kernel plane8_by_table{&module, "sum_ln_plane8_by_table"};
Kernel plane16_by_table{&module, "sum_ln_plane16_by_table"};
Kernel packed_by_table{&module, "sum_ln_packed_by_table"};
Kernel finish{&module, "finish"};

template <typename Args>
Status reduce(Kernel& kernel, const Args& args, int cells, std::size_t samples_in_cell,
              const Context& context) {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  // As many blocks as run at once: a second wave would leave most of the device idle.
  const int parts = std::clamp(processors * kMeterBlocksPerProcessor / cells, 1,
                               most_parts(samples_in_cell, cells));
  const Grid blocks{static_cast<unsigned>(parts), static_cast<unsigned>(cells)};
  const Status status = launch(kernel, blocks, {kMeterThreads}, context, {args});
  if (!status.ok()) return status;
  const FinishParams params{args.output, args.measure.statistic, parts};
  return launch(finish, {blocks.rows}, {kMeterThreads}, context, {params});
}

Kernel& frame_kernel(const FrameMeterArgs& args) {
  using enum Sampler::Kind;
  const Format& format = args.image.format;
  const Sampler::Kind kind = args.sampler.kind;
  const bool narrow = format.sample.bytes == 1;
  const bool shares_table =
      args.measure.statistic == Statistic::kSumLn && format.sample.depth <= kMostSharedTableBits;
  if (format.components[args.sampler.component].step == format.sample.bytes &&
      !format.sample.big_endian) {
    if (kind == kCode) return (narrow ? plane8 : plane16).kernel_for(args.measure);
    if (kind == kCodeTable && shares_table) return narrow ? plane8_by_table : plane16_by_table;
  }
  if (format.is_packed_rgb(1) && has_aligned_groups(format, args.image.planes)) {
    if (kind == kWeighted) return packed.kernel_for(args.measure);
    if (kind == kWeightedTable && shares_table) return packed_by_table;
  }
  return pixels.kernel_for(args.measure);
}

}  // namespace

Status measure_frame(const FrameMeterArgs& args, const Context& context) noexcept {
  const Rect& region = args.grid.region;
  const auto samples = static_cast<std::size_t>(region.width()) * region.height();
  return reduce(frame_kernel(args), args, args.grid.count(), samples / args.grid.count(), context);
}

Status measure_samples(const SampleMeterArgs& args, const Context& context) noexcept {
  Kernel& kernel = of_samples[static_cast<int>(args.samples.type)].kernel_for(args.measure);
  return reduce(kernel, args, args.samples.channels, args.samples.length, context);
}

}  // namespace cudaops::cuda
