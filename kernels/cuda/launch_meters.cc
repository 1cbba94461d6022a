#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/params.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long meter_fatbin[];

namespace cudaops::cuda {
namespace {

Module module{meter_fatbin};

struct Source {
  Kernel sum_ln;
  Kernel crossings;
};

Source plane8{{&module, "sum_ln_plane8"}, {&module, "crossings_plane8"}};
Source plane16{{&module, "sum_ln_plane16"}, {&module, "crossings_plane16"}};
Source pixels{{&module, "sum_ln_pixels"}, {&module, "crossings_pixels"}};
/// By SampleType.
Source signals[] = {
    {{&module, "sum_ln_s16"}, {&module, "crossings_s16"}},
    {{&module, "sum_ln_f32"}, {&module, "crossings_f32"}},
    {{&module, "sum_ln_f64"}, {&module, "crossings_f64"}},
};
Kernel finish{&module, "finish"};

template <typename Args>
Status reduce(Source& source, const Args& args, int cells, std::size_t samples_in_cell,
              const Context& context) {
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  // As many blocks as run at once: a second wave would leave most of the device idle.
  const int parts = std::clamp(processors * kMeterBlocksPerProcessor / cells, 1,
                               most_parts(samples_in_cell, cells));
  const Statistic statistic = args.measure.statistic;
  const Status status = launch(statistic == Statistic::kSumLn ? source.sum_ln : source.crossings,
                               {static_cast<unsigned>(parts), static_cast<unsigned>(cells)},
                               {kMeterThreads}, context, {args});
  if (!status.ok()) return status;
  const FinishParams params{args.output, statistic, parts};
  return launch(finish, {static_cast<unsigned>(cells)}, {kMeterThreads}, context, {params});
}

Source& source_of(const FrameMeterArgs& args) {
  const Format& format = args.image.format;
  const bool fills_plane = format.components[args.probe.component].step == format.sample.bytes;
  if (args.probe.kind != Probe::Kind::kCode || !fills_plane || format.sample.big_endian)
    return pixels;
  return format.sample.bytes == 1 ? plane8 : plane16;
}

}  // namespace

Status measure_frame(const FrameMeterArgs& args, const Context& context) noexcept {
  const Rect& region = args.grid.region;
  const auto samples = static_cast<std::size_t>(region.width()) * region.height();
  return reduce(source_of(args), args, args.grid.count(), samples / args.grid.count(), context);
}

Status measure_signal(const SignalMeterArgs& args, const Context& context) noexcept {
  return reduce(signals[static_cast<int>(args.signal.type)], args, args.signal.channels,
                args.signal.length, context);
}

}  // namespace cudaops::cuda
