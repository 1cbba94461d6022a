#include "elements/stats/statistics_pass.h"

#include <utility>

#include "core/bands.h"

namespace cudaops {
namespace {

/// The range of a converted component's codes. A float still places each of them exactly.
constexpr int kConvertedBits = 21;

enum Level { kNotDark, kBright, kNotTooLow, kTooHigh };

using Wide = unsigned __int128;

Wide wide_sum(const std::uint64_t* sums, SumIndex low) {
  return sums[low] + (Wide{sums[low + 1]} << 32);
}

/// Lays the output's parts end to end.
StatisticsOutput output_in(std::uint8_t* bytes, const StatisticsArgs& args) {
  auto* sums = reinterpret_cast<std::uint64_t*>(bytes + sizeof(Thumbnail::Cells));
  return {reinterpret_cast<Thumbnail::Cells*>(bytes), sums,
          reinterpret_cast<std::uint32_t*>(sums + args.sum_count())};
}

}  // namespace

FrameMetrics& StatisticsPass::run(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                                  const StatsSettings& settings, Window& frame) {
  const std::tuple sampled{scope.component, scope.domain, grid.region};
  const bool is_new = std::exchange(sampled_, sampled) != sampled;
  if (is_new) forget();
  const bool has_light_levels = settings.light_levels && video_.space.transfer == Transfer::kPq;
  frame.moments.histogram.resize(settings.bins);
  if (has_light_levels) frame.moments.light.emplace();
  if (grid.region.empty()) return metrics_ = {};

  StatisticsArgs args{{.grid = grid}, Thumbnail::of(grid.region), settings.bins};
  if (is_new) lay_out(args.thumbnail);
  Job job(device_, buffer);
  const Scale scale = choose_quantizer(scope, args);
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
                        has_light_levels ? ~0U : args.sampler.components_read(), staging_);
  const int into = choose_planes(args);
  // A failure may leave anything in the planes and the scratch.
  forget();
  args.scratch = reinterpret_cast<std::uint64_t*>(
      scratch_.reserve(device_, args.scratch_count() * sizeof(std::uint64_t)));
  if (std::exchange(cleared_bytes_, 0) != scratch_.size()) scratch_.clear(device_);
  const std::size_t bytes = sizeof(Thumbnail::Cells) + args.sum_count() * sizeof(std::uint64_t) +
                            args.thumbnail.lines() * sizeof(std::uint32_t);
  args.output = output_in(output_.reserve(device_, bytes), args);
  // A few colours are not worth the upload of more planes.
  args.takes_colours = args.image.format == video_.shape.format;
  job.run(&Backend::statistics, args);
  const Image host = args.takes_colours ? Image{} : job.map(buffer, video_, GST_MAP_READ).image;
  const StatisticsOutput output = output_in(output_.fetch(job, bytes), args);
  cleared_bytes_ = scratch_.size();
  previous_ = into;

  for (int i = 0; !args.takes_colours && i < Thumbnail::kCells; ++i)
    output.cells->colours[i] = args.thumbnail.colour(host, i);
  read_sums(args, output.sums, scale, frame);
  metrics_.region = grid.region;
  metrics_.is_luma = scope.component == MeterComponent::kLuma;
  metrics_.dark = frame.moments.dark / frame.moments.count;
  metrics_.has_motion = args.previous.exists();
  metrics_.coding = args.image.coding;
  read_thumbnail(output, scale);
  return metrics_;
}

StatisticsPass::Scale StatisticsPass::choose_quantizer(const MeterScope& scope,
                                                       StatisticsArgs& args) {
  const Sample& sample = video_.shape.format.sample;
  const Sampling raw = video_sampling(video_, scope.component, Domain::kRaw);
  const Sampling normal = video_sampling(video_, scope.component, Domain::kNormalized);
  args.sampler = raw.sampler;
  args.bits = sample.depth;
  Scale scale{1.0 * normal.sampler.origin, normal.per_unit, 0, 1};
  if (raw.sampler.kind != Sampler::Kind::kCode || raw.per_unit != 1) {
    const double per_code = 1 << (kConvertedBits - sample.depth);
    args.scale = static_cast<float>(per_code / raw.per_unit);
    args.bias = 2 << kConvertedBits;  // Room for colours far below black.
    args.bits = kConvertedBits;
    scale = {1.0 * args.bias, per_code * sample.max_code(), 1.0 * args.bias, per_code};
  }
  if (scope.domain == Domain::kRaw) return scale;
  if (scope.domain == Domain::kNormalized || scope.component == MeterComponent::kAlpha)
    return {scale.black, scale.span, scale.black, scale.span};
  args.has_light = true;
  args.light = linear_.of(device_, video_, scope.component, Domain::kLinear).sampler;
  return {scale.black, scale.span, 0, kLightSteps};
}

int StatisticsPass::choose_planes(StatisticsArgs& args) {
  const Rect& region = args.grid.region;
  const int bytes = args.kept_bytes();
  if (std::exchange(kept_bytes_, bytes) != bytes) forget();
  const int left = region.left & ~31;
  const std::ptrdiff_t stride = std::ptrdiff_t{divide_up(region.right - left, 32)} * 32 * bytes;
  const std::ptrdiff_t size = stride * region.height();
  const auto kept_in = [&](int index) {
    std::uint8_t* first = planes_[index].reserve(device_, size * (args.has_light ? 2 : 1));
    const std::ptrdiff_t corner = region.top * stride + left * bytes;
    return QuantizedFrame{{first - corner, stride}, {first + (size - corner), stride}};
  };
  const int into = previous_ ? 1 - *previous_ : 0;
  args.kept = kept_in(into);
  if (previous_) args.previous = kept_in(*previous_);
  return into;
}

void StatisticsPass::read_sums(const StatisticsArgs& args, const std::uint64_t* sums,
                               const Scale& scale, Window& frame) {
  const auto real = [](auto whole) { return static_cast<double>(whole); };
  const auto in_units = [&](std::uint64_t sum, std::uint64_t count) {
    return (real(sum) - scale.zero * real(count)) / scale.per_unit;
  };
  std::uint64_t values = 0;
  for (int i = 0; i < args.grid.count(); ++i) {
    const std::uint64_t* own = sums + kFirstZone + 2 * i;
    const std::uint64_t count = pixels_in(args.grid.zone(i));
    frame.cells[i] = {in_units(own[0], count), count, 0, real(own[1]) / scale.per_unit};
    values += own[0];
  }

  const std::uint64_t count = pixels_in(args.grid.region);
  const double per_square = scale.per_unit * scale.per_unit;
  const auto reaching = [&](Level level) { return real(sums[kAtLeast + int{level}]); };
  Moments& moments = frame.moments;
  moments.count = real(count);
  moments.mean = in_units(values, count) / moments.count;
  moments.deviations = real(wide_sum(sums, kSquaresLow) * count - Wide{values} * values) /
                       moments.count / per_square;
  moments.least = in_units(kLightSteps - sums[kLeast], 1);
  moments.most = in_units(sums[kMost], 1);
  moments.dark = moments.count - reaching(kNotDark);
  moments.bright = reaching(kBright);
  moments.out_of_range = moments.count - reaching(kNotTooLow) + reaching(kTooHigh);
  moments.laplacian = real(wide_sum(sums, kLaplacianLow)) / per_square;
  moments.inner = args.inner().empty() ? 0 : real(pixels_in(args.inner()));
  std::transform(sums + args.first_bin(), sums + args.sum_count(), moments.histogram.begin(), real);
  if (moments.light) {
    const double per_step = kPqPeak / kLightSteps;
    moments.light = {real(sums[kLightMost]) * per_step,
                     real(sums[kLightSum]) * per_step / moments.count};
  }
}

void StatisticsPass::lay_out(const Thumbnail& thumbnail) {
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const int column = i % Thumbnail::kColumns * thumbnail.across.count / Thumbnail::kColumns;
    const int row = i / Thumbnail::kColumns * thumbnail.down.count / Thumbnail::kRows;
    sources_[i] = row * Thumbnail::kColumns + column;
    per_pixel_[sources_[i]] = 1 / static_cast<float>(pixels_in(thumbnail.cell(column, row)));
  }
}

/// Turns its sums into means. The metrics then point into `output`.
void StatisticsPass::read_thumbnail(const StatisticsOutput& output, const Scale& scale) {
  const auto gain = static_cast<float>(1 / scale.span);
  const auto offset = static_cast<float>(-scale.black / scale.span);
  const float* signals = output.cells->sums.data();
  const float* motions = signals + Thumbnail::kCells;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    metrics_.means[i] = signals[i] * per_pixel_[i] * gain + offset;
    metrics_.motions[i] = motions[i] * per_pixel_[i] * gain;
  }
  // No cell comes before its source.
  for (int i = Thumbnail::kCells - 1; sources_.back() != Thumbnail::kCells - 1 && i >= 0; --i) {
    metrics_.means[i] = metrics_.means[sources_[i]];
    metrics_.motions[i] = metrics_.motions[sources_[i]];
  }
  metrics_.motion = mean_of_cells([&](int i) { return metrics_.motions[i]; });
  const auto profile = [&](int first, int size) -> Profile {
    return {output.profiles + first, size, 1 / scale.span / Thumbnail::kLineSamples,
            -scale.black / scale.span};
  };
  metrics_.rows = profile(0, metrics_.region.height());
  metrics_.columns = profile(metrics_.rows.size, metrics_.region.width());
  metrics_.codes = output.cells->colours.data();
}

}  // namespace cudaops
