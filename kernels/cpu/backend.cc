// The CPU's kernels as tables. The first row that fits a job is used, and the last fits every job.
// Rows differ in speed, never in results.
#include "core/backend.h"

#include "cpu/kernels.h"

namespace cudaops {
namespace {

template <typename Args>
struct CpuVariant {
  bool (*fits)(const Args&) noexcept;
  void (*run)(const Args&, const Context&) noexcept;
};

constexpr auto kAnyJob = [](const auto& /*args*/) noexcept { return true; };

bool is_sample_product(const MultiplyArgs& args) noexcept {
  return as_sample_product(args).has_value();
}

void multiply_as_samples(const MultiplyArgs& args, const Context& context) noexcept {
  cpu::multiply_samples(*as_sample_product(args), context);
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

constexpr CpuVariant<MultiplyArgs> kMultiply[] = {
    {is_sample_product, multiply_as_samples},
    {kAnyJob, cpu::multiply},
};

constexpr CpuVariant<CompositeArgs> kComposite[] = {
    {is_packed_pair, cpu::composite_packed},
    {kAnyJob, cpu::composite},
};

constexpr CpuVariant<SampleProductArgs> kMultiplySamples[] = {{kAnyJob, cpu::multiply_samples}};
constexpr CpuVariant<SpriteArgs> kDrawSprites[] = {{kAnyJob, cpu::draw_sprites}};
constexpr CpuVariant<TurnArgs> kTurn[] = {{kAnyJob, cpu::turn}};
constexpr CpuVariant<KeyArgs> kKey[] = {{kAnyJob, cpu::key}};
constexpr CpuVariant<ConvertArgs> kConvert[] = {{kAnyJob, cpu::convert}};
constexpr CpuVariant<AdaptArgs> kAdapt[] = {
    {kAnyJob, [](const AdaptArgs& args, const Context&) noexcept { args.run(); }}};
constexpr CpuVariant<ScaleArgs> kScale[] = {{kAnyJob, cpu::scale}};
constexpr CpuVariant<PatchArgs> kFillPatches[] = {{kAnyJob, cpu::fill_patches}};
constexpr CpuVariant<ThresholdArgs> kMark[] = {{kAnyJob, cpu::threshold}};
constexpr CpuVariant<CoverageArgs> kMakeCoverage[] = {{kAnyJob, cpu::make_coverage}};
constexpr CpuVariant<RedactArgs> kHide[] = {{kAnyJob, cpu::redact}};
constexpr CpuVariant<SurveyArgs> kSurvey[] = {{kAnyJob, cpu::survey}};
constexpr CpuVariant<FrameMeterArgs> kMeasureFrame[] = {{kAnyJob, cpu::measure_frame}};
constexpr CpuVariant<SignalMeterArgs> kMeasureSignal[] = {{kAnyJob, cpu::measure_signal}};

template <const auto& kVariants, typename Args>
Status run_first_fit(const Args& args, const Context& context) noexcept {
  std::ranges::find_if(kVariants, [&](const auto& variant) {
    return variant.fits(args);
  })->run(args, context);
  return {};
}

}  // namespace

const Backend& cpu_backend() noexcept {
  static constexpr Backend kBackend{
      .multiply_samples = run_first_fit<kMultiplySamples>,
      .multiply = run_first_fit<kMultiply>,
      .composite = run_first_fit<kComposite>,
      .draw_sprites = run_first_fit<kDrawSprites>,
      .turn = run_first_fit<kTurn>,
      .key = run_first_fit<kKey>,
      .convert = run_first_fit<kConvert>,
      .adapt = run_first_fit<kAdapt>,
      .scale = run_first_fit<kScale>,
      .fill_patches = run_first_fit<kFillPatches>,
      .threshold = run_first_fit<kMark>,
      .make_coverage = run_first_fit<kMakeCoverage>,
      .redact = run_first_fit<kHide>,
      .measure_frame = run_first_fit<kMeasureFrame>,
      .measure_signal = run_first_fit<kMeasureSignal>,
      .survey = run_first_fit<kSurvey>,
      .scales_as_it_draws = kAnyJob,
      .converts_as_it_draws = [](const Target&, const Image&) noexcept { return false; },
  };
  return kBackend;
}

}  // namespace cudaops
