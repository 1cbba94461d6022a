// The table of the CPU's kernels, compiled like them once for each Highway target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/backend.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/backend.h"

namespace cudaops {

/// It only moves bytes, so all targets share it.
void run_rotate(const RotateArgs& args, const Context& context);

namespace HWY_NAMESPACE {

void run_multiply_samples(const SampleProductArgs& args, const Context& context);
void run_multiply(const MultiplyArgs& args, const Context& context);
void run_composite(const CompositeArgs& args, const Context& context);
/// For one layer on a frame, both packed RGB of one depth. Declines other jobs.
bool run_composite_packed(const CompositeArgs& args, const Context& context);
void run_resolve(const ResolveArgs& args, const Context& context);
void run_blit(const BlitArgs& args, const Context& context);
void run_convert(const ConvertArgs& args, const Context& context);
void run_deinterlace(const DeinterlaceArgs& args, const Context& context);
void run_threshold(const ThresholdArgs& args, const Context& context);
void run_make_coverage(const CoverageArgs& args, const Context& context);
void run_redact(const RedactArgs& args, const Context& context);
void run_measure_frame(const FrameMeterArgs& args, const Context& context);
void run_measure_samples(const SampleMeterArgs& args, const Context& context);
void run_statistics(const StatisticsArgs& args, const Context& context);

namespace {

/// Those with a slash are paths within a kernel. They differ in speed, never in results.
std::vector<std::string_view> variants() {
  // clang-format off
  return {"multiply_samples", "multiply/pairs", "multiply/rows", "multiply/exact",
          "composite/packed", "composite/packed_premultiplied", "composite/mix", "composite/pairs",
          "composite/pair_stack", "composite/packed_stack", "composite/rows",
          "scale/codes", "scale/rgba", "scale/any", "scale/steep",
          "resolve", "blit", "rotate", "convert", "adapt", "deinterlace", "threshold", "make_coverage", "redact",
          "measure_frame", "measure_samples", "statistics"};
  // clang-format on
}

#define ENTRY(kernel)                                               \
  .kernel = [](const auto& args, const Context& context) noexcept { \
    context.trace(#kernel);                                         \
    run_##kernel(args, context);                                    \
    return Status{};                                                \
  }

Status multiply(const MultiplyArgs& args, const Context& context) noexcept {
  if (const auto samples = as_sample_product(args))
    return cpu_backend().multiply_samples(*samples, context);
  run_multiply(args, context);
  return {};
}

Status composite(const CompositeArgs& args, const Context& context) noexcept {
  if (!run_composite_packed(args, context)) run_composite(args, context);
  return {};
}

void run_adapt(const AdaptArgs& args, const Context& /*context*/) { args.run(); }

const Backend* backend() {
  static constexpr Backend kBackend{
      ENTRY(multiply_samples),
      .multiply = multiply,
      .composite = composite,
      ENTRY(resolve),
      ENTRY(blit),
      ENTRY(rotate),
      ENTRY(convert),
      ENTRY(adapt),
      ENTRY(deinterlace),
      ENTRY(threshold),
      ENTRY(make_coverage),
      ENTRY(redact),
      ENTRY(measure_frame),
      ENTRY(measure_samples),
      ENTRY(statistics),
      .variants = variants,
  };
  return &kBackend;
}

}  // namespace
}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(backend);

const Backend& cpu_backend() noexcept { return *HWY_DYNAMIC_DISPATCH(backend)(); }
#endif

}  // namespace cudaops
