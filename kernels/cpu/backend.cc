#include "core/backend.h"

#include "cpu/kernels.h"

namespace cudaops {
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
    cpu::kernel(args, context);                                     \
    return Status{};                                                \
  }

Status multiply(const MultiplyArgs& args, const Context& context) noexcept {
  if (const auto samples = as_sample_product(args))
    return cpu_backend().multiply_samples(*samples, context);
  cpu::multiply(args, context);
  return {};
}

Status composite(const CompositeArgs& args, const Context& context) noexcept {
  if (!cpu::composite_packed(args, context)) cpu::composite(args, context);
  return {};
}

Status adapt(const AdaptArgs& args, const Context& context) noexcept {
  context.trace("adapt");
  args.run();
  return {};
}

}  // namespace

const Backend& cpu_backend() noexcept {
  static constexpr Backend kBackend{
      ENTRY(multiply_samples),
      .multiply = multiply,
      .composite = composite,
      ENTRY(resolve),
      ENTRY(blit),
      ENTRY(rotate),
      ENTRY(convert),
      .adapt = adapt,
      ENTRY(deinterlace),
      ENTRY(threshold),
      ENTRY(make_coverage),
      ENTRY(redact),
      ENTRY(measure_frame),
      ENTRY(measure_samples),
      ENTRY(statistics),
      .variants = variants,
  };
  return kBackend;
}

}  // namespace cudaops
