#include "core/backend.h"

#include "cpu/kernels.h"

namespace cudaops {
namespace {

template <auto kKernel, typename Args>
Status never_failing(const Args& args, const Context& context) noexcept {
  kKernel(args, context);
  return {};
}

void multiply(const MultiplyArgs& args, const Context& context) noexcept {
  if (const auto samples = as_sample_product(args)) return cpu::multiply_samples(*samples, context);
  cpu::multiply(args, context);
}

bool is_packed_pair(const CompositeArgs& args) {
  if (args.layers.size() != 1) return false;
  const Layer& layer = args.layers[0];
  const Format& format = args.canvas.src.format;
  return format.is_packed_rgb(format.sample.bytes) &&
         layer.image.format.is_packed_rgb(format.sample.bytes) &&
         layer.op.method != Method::kBlend && layer.alpha_mode != AlphaMode::kMatte &&
         (!args.alpha.converts() || layer.area == args.canvas.src.bounds());
}

void composite(const CompositeArgs& args, const Context& context) noexcept {
  if (is_packed_pair(args)) return cpu::composite_packed(args, context);
  cpu::composite(args, context);
}

}  // namespace

const Backend& cpu_backend() noexcept {
  static constexpr Backend kBackend{
      .multiply_samples = never_failing<cpu::multiply_samples>,
      .multiply = never_failing<multiply>,
      .composite = never_failing<composite>,
      .scale = never_failing<cpu::scale>,
      .measure_frame = never_failing<cpu::measure_frame>,
      .measure_signal = never_failing<cpu::measure_signal>,
  };
  return kBackend;
}

}  // namespace cudaops
