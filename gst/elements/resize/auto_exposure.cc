#include "elements/resize/auto_exposure.h"

#include <cmath>
#include <utility>

namespace cudaops::resize {
namespace {

/// A signal under this is black. It leaves room for the noise that a codec puts in bars.
constexpr double kBlackSignal = 0.02;
/// In cd/m2: what darker pixels count as, unless they are black.
constexpr double kLeastLight = 0.05;

}  // namespace

const int* AutoExposure::adapt(Job& job, const Image& frame, const Rect& area,
                               const ColourSpace& space, const AutoSettings& settings,
                               const RunningSpan& time) {
  const Sampler& sampler =
      sampler_.get({frame.format, frame.coding.full_range, space, settings.white},
                   [&] { return make_sampler(job.device(), frame, space, settings.white); });
  reducer_.reduce(job, frame, sampler, {area},
                  {.has_floor = true, .floor = Limit::lower(kLeastLight / 2)});
  auto* state = reinterpret_cast<Adaptation*>(state_.reserve(job.device(), sizeof(Adaptation)));
  job.run(&Backend::adapt,
          AdaptArgs{reducer_.on_device(), state, 1.0 * area.width() * area.height(),
                    std::log(settings.key * settings.white), settings.most_stops,
                    share_of_the_way(time, settings.adaptation_time),
                    (settings.exposure - kLeastStopsInAll) * kStepsPerStop, !has_state_});
  has_state_ = true;
  return &state->step;
}

/// It reads the luma as a grey's display light, and black as 0, which the sum leaves out.
Sampler AutoExposure::make_sampler(DeviceContext& device, const Image& frame,
                                   const ColourSpace& space, double white) {
  CodeRange range = code_range(frame.format, frame.coding.full_range, 0);
  Sampler sampler{.kind = Sampler::Kind::kCodeTable};
  std::vector<float> table(frame.format.sample.max_code() + 1);
  if (frame.format.model == Model::kRgb) {
    const Conversion weights = make_conversion({space, space, white});
    sampler.kind = Sampler::Kind::kMatrixTable;
    sampler.zeros.fill(static_cast<float>(range.zero));
    for (int c = 0; c < 3; ++c)
      sampler.factors[c] = weights.source_luminance[c] / static_cast<float>(range.span);
    range = {0, Sampler::kCurveSteps};
    table.resize(Sampler::kCurveSteps + 2);
  }
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double signal = (static_cast<double>(i) - range.zero) / range.span;
    if (signal < kBlackSignal) continue;
    table[i] =
        static_cast<float>(std::max(light_of_grey(space.transfer, signal, white), kLeastLight));
  }
  sampler.table = table_.hold(device, std::span<const float>(table));
  return sampler;
}

double AutoExposure::share_of_the_way(const RunningSpan& time, guint64 adaptation_time) {
  // For frames that tell nothing of time.
  constexpr Time kUsualFrame = 40'000'000;
  const std::optional<Time> before = std::exchange(last_start_, time.start);
  if (adaptation_time == 0) return 1;
  Time elapsed = time.end ? *time.end - time.start.value_or(0) : kUsualFrame;
  if (before && time.start > before) elapsed = *time.start - *before;
  return -std::expm1(-static_cast<double>(elapsed) / static_cast<double>(adaptation_time));
}

}  // namespace cudaops::resize
