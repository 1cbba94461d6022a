// The CPU's kernels as a Backend. Where a job has two, they differ in speed, never in results.
#include "core/backend.h"

#include "cpu/kernels.h"

namespace cudaops {
namespace {

template <auto kKernel, typename Args>
Status run(const Args& args, const Context& context) noexcept {
  kKernel(args, context);
  return {};
}

void multiply_any(const MultiplyArgs& args, const Context& context) noexcept {
  const auto samples = as_sample_product(args);
  samples ? cpu::multiply_samples(*samples, context) : cpu::multiply(args, context);
}

bool is_packed_pair(const CompositeArgs& args) noexcept {
  if (args.layers.size() != 1 || args.late.key != nullptr) return false;
  const Layer& layer = args.layers[0];
  const Format& format = args.target.src.format;
  return format.is_packed_rgb(format.sample.bytes) &&
         layer.image.format.is_packed_rgb(format.sample.bytes) && !layer.scaling.applies() &&
         layer.op.method != Method::kBlend && layer.alpha_mode != AlphaMode::kMatte &&
         (!args.alpha.converts() || layer.area == args.target.src.bounds());
}

void composite_any(const CompositeArgs& args, const Context& context) noexcept {
  (is_packed_pair(args) ? cpu::composite_packed : cpu::composite)(args, context);
}

void adapt(const AdaptArgs& args, const Context& /*context*/) noexcept { args.run(); }

}  // namespace

const Backend& cpu_backend() noexcept {
  static constexpr Backend kBackend{
      .multiply_samples = run<cpu::multiply_samples>,
      .multiply = run<multiply_any>,
      .composite = run<composite_any>,
      .draw_sprites = run<cpu::draw_sprites>,
      .turn = run<cpu::turn>,
      .key = run<cpu::key>,
      .convert = run<cpu::convert>,
      .adapt = run<adapt>,
      .scale = run<cpu::scale>,
      .fill_patches = run<cpu::fill_patches>,
      .threshold = run<cpu::threshold>,
      .make_coverage = run<cpu::make_coverage>,
      .redact = run<cpu::redact>,
      .measure_frame = run<cpu::measure_frame>,
      .measure_samples = run<cpu::measure_samples>,
      .statistics = run<cpu::statistics>,
      .scales_as_it_draws = [](const Target&) noexcept { return true; },
      .converts_as_it_draws = [](const Target&, const Image&) noexcept { return false; },
  };
  return kBackend;
}

}  // namespace cudaops
