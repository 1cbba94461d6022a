#include "elements/stats/surveyor.h"

#include <utility>

#include "core/bands.h"

namespace cudaops {
namespace {

/// The range of a converted component's codes. A float still places each of them exactly.
constexpr int kConvertedBits = 21;

enum Level { kNotDark, kBright, kNotTooLow, kTooHigh };

using Wide = unsigned __int128;

Wide wide_figure(const std::uint64_t* figures, Figure low) {
  return figures[low] + (Wide{figures[low + 1]} << 32);
}

/// Whether two subjects take the same samples.
bool is_comparable(Subject one, const Subject& other) {
  one.zone_columns = other.zone_columns;
  one.zone_rows = other.zone_rows;
  return one == other;
}

}  // namespace

const FrameMetrics& Surveyor::survey(GstBuffer* buffer, const Subject& subject,
                                     const ZoneGrid& grid, const SurveySettings& settings,
                                     Window& frame) {
  if (!is_comparable(std::exchange(subject_, subject).value_or(subject), subject)) forget();
  const bool has_light_levels = settings.light_levels && video_.space.transfer == Transfer::kPq;
  frame.spread.histogram.resize(settings.bins);
  if (has_light_levels) frame.spread.light.emplace();
  if (grid.region.empty()) return metrics_.read_nothing();

  Job job(device_, buffer);
  SurveyArgs args{.grid = grid, .thumbnail = Thumbnail::of(grid.region), .bins = settings.bins};
  const Scale scale = choose_signals(subject, args.signals);
  // A code that is the level but for rounding counts as on it.
  const auto at = [&](double level, double hair) {
    return scale.black + level * scale.span + hair;
  };
  const auto reaching = [&](double level) { return static_cast<int>(std::ceil(at(level, -1e-7))); };
  const auto above = [&](double level) {
    return static_cast<int>(std::floor(at(level, 1e-7))) + 1;
  };
  args.levels = {above(settings.dark_level), reaching(settings.bright_level), reaching(-0.05),
                 above(1.05)};
  if (has_light_levels) {
    if (light_table_ == nullptr)
      light_table_ = light_memory_.hold(device_, std::span<const float>(light_curve(video_.info)));
    args.light_table = light_table_;
  }
  args.image = job.read(buffer, video_, grid.region,
                        has_light_levels ? ~0U : args.signals.probe.components_read(), staging_);
  const int into = choose_planes(args);
  args.scratch = cleared_scratch(args.figure_count());
  const int count = args.figure_count();
  figures_.reserve(device_, count + Thumbnail::kCells);
  args.figures = figures_.on_device();
  // A few colours are not worth the upload of more planes.
  const bool has_colours = args.image.format == video_.shape.format;
  if (has_colours) args.colours = args.figures + count;

  // A failure may leave anything in the planes and the scratch.
  const int cleared = std::exchange(cleared_, 0);
  forget();
  job.run(&Backend::survey, args);
  if (!has_colours) {
    const Image host = job.map(buffer, video_, GST_MAP_READ).image;
    for (int i = 0; i < Thumbnail::kCells; ++i) host_colours_[i] = args.thumbnail.colour(host, i);
  }
  figures_.fetch(job, count + Thumbnail::kCells);
  cleared_ = cleared;
  previous_ = into;
  const std::uint64_t* figures = figures_.on_host();
  read_figures(args, figures, scale, frame);
  FrameMetrics& metrics = metrics_.read(args, figures, scale.black, scale.span);
  metrics.dark = frame.spread.dark / frame.spread.count;
  metrics.is_luma = subject.component == MeterComponent::kLuma;
  metrics.colours = {has_colours ? figures + count : host_colours_.data(), video_.shape.coding};
  return metrics;
}

Surveyor::Scale Surveyor::choose_signals(const Subject& subject, Signals& signals) {
  const Sample& sample = video_.shape.format.sample;
  const Sampling raw = video_sampling(video_, subject.component, Domain::kRaw).sampling;
  const Sampling normal = video_sampling(video_, subject.component, Domain::kNormalized).sampling;
  signals = {.probe = raw.probe, .bits = sample.depth};
  Scale scale{1.0 * normal.probe.origin, normal.per_unit, 0, 1};
  if (raw.probe.kind != Probe::Kind::kCode || raw.per_unit != 1) {
    const double per_code = 1 << (kConvertedBits - sample.depth);
    // Room for colours far below black.
    signals = {raw.probe, static_cast<float>(per_code / raw.per_unit), 2 << kConvertedBits,
               kConvertedBits};
    scale = {1.0 * signals.bias, per_code * sample.max_code(), 1.0 * signals.bias, per_code};
  }
  if (subject.domain == Domain::kRaw) return scale;
  if (subject.domain == Domain::kNormalized || subject.component == MeterComponent::kAlpha)
    return {scale.black, scale.span, scale.black, scale.span};
  signals.has_light = true;
  signals.light = linear_.of(device_, video_, subject.component, Domain::kLinear).probe;
  return {scale.black, scale.span, 0, kLightSteps};
}

int Surveyor::choose_planes(SurveyArgs& args) {
  const Rect& region = args.grid.region;
  const int bytes = args.kept_bytes();
  if (std::exchange(kept_bytes_, bytes) != bytes) forget();
  const int left = region.left & ~31;
  const std::ptrdiff_t stride = std::ptrdiff_t{divide_up(region.right - left, 32)} * 32 * bytes;
  const std::ptrdiff_t size = stride * region.height();
  const auto kept_in = [&](int index) {
    std::uint8_t* first = planes_[index].reserve(device_, size * (args.signals.has_light ? 2 : 1));
    const std::ptrdiff_t corner = region.top * stride + left * bytes;
    return Kept{{first - corner, stride}, {first + (size - corner), stride}};
  };
  const int into = previous_ ? 1 - *previous_ : 0;
  args.kept = kept_in(into);
  if (previous_) args.previous = kept_in(*previous_);
  return into;
}

std::uint64_t* Surveyor::cleared_scratch(int count) {
  if (count > cleared_) {
    scratch_.hold(device_, std::span<const std::uint64_t>(std::vector<std::uint64_t>(count)));
    cleared_ = count;
  }
  return reinterpret_cast<std::uint64_t*>(scratch_.reserve(device_, 0));
}

void Surveyor::read_figures(const SurveyArgs& args, const std::uint64_t* figures,
                            const Scale& scale, Window& frame) {
  const auto real = [](auto whole) { return static_cast<double>(whole); };
  const auto in_units = [&](std::uint64_t sum, std::uint64_t count) {
    return (real(sum) - scale.zero * real(count)) / scale.per_unit;
  };
  std::uint64_t values = 0;
  for (int i = 0; i < args.grid.count(); ++i) {
    const std::uint64_t* own = figures + kFirstZone + 2 * i;
    const std::uint64_t count = pixels_in(args.grid.zone(i));
    frame.cells[i] = {in_units(own[0], count), count, 0, real(own[1]) / scale.per_unit};
    values += own[0];
  }

  const std::uint64_t count = pixels_in(args.grid.region);
  const double per_square = scale.per_unit * scale.per_unit;
  const auto reaching = [&](Level level) { return real(figures[kAtLeast + int{level}]); };
  Spread& spread = frame.spread;
  spread.count = real(count);
  spread.mean = in_units(values, count) / spread.count;
  spread.deviations = real(wide_figure(figures, kSquaresLow) * count - Wide{values} * values) /
                      spread.count / per_square;
  spread.least = in_units(kLightSteps - figures[kLeast], 1);
  spread.most = in_units(figures[kMost], 1);
  spread.dark = spread.count - reaching(kNotDark);
  spread.bright = reaching(kBright);
  spread.out_of_range = spread.count - reaching(kNotTooLow) + reaching(kTooHigh);
  spread.laplacian = real(wide_figure(figures, kLaplacianLow)) / per_square;
  spread.inner = args.inner().empty() ? 0 : real(pixels_in(args.inner()));
  std::transform(figures + args.first_bin(), figures + args.first_cell(), spread.histogram.begin(),
                 real);
  if (spread.light) {
    const double per_step = kPqPeak / kLightSteps;
    spread.light = {real(figures[kLightMost]) * per_step,
                    real(figures[kLightSum]) * per_step / spread.count};
  }
}

}  // namespace cudaops
