#include "elements/stats/metrics.h"

#include "core/bands.h"

namespace cudaops {

PointColour PointColours::operator[](int cell) const {
  PointColour colour{};
  for (int c = 0; c < 3; ++c) {
    const auto code = static_cast<float>(static_cast<std::uint16_t>(codes[cell] >> 16 * c));
    for (int channel = 0; channel < 3; ++channel)
      colour[channel] += (code - (coding.biased_zero[c] - kCodeBias)) * coding.to_rgb[channel][c];
  }
  return colour;
}

FrameMetrics& MetricsReader::read(const SurveyArgs& args, const std::uint64_t* figures,
                                  double black, double span) {
  const Rect& region = args.thumbnail.region;
  if (metrics_.region != region) lay_out(args.thumbnail);
  const double per_signal = 1 / span;
  const double offset = -black / span;
  const auto real = [](std::uint64_t sum) {
    return static_cast<double>(static_cast<std::int64_t>(sum));
  };
  const std::uint64_t* cells = figures + args.first_cell();
  std::uint64_t motion = 0;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const std::uint64_t* sums = cells + 2 * sources_[i];
    metrics_.means[i] = static_cast<float>(static_cast<std::int64_t>(sums[0]));
    metrics_.motions[i] = static_cast<float>(static_cast<std::int64_t>(sums[1]));
    motion += cells[2 * i + 1];
  }
  // Apart, as only this loop can be vectorised.
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const float gain = per_pixel_[i] * static_cast<float>(per_signal);
    metrics_.means[i] = metrics_.means[i] * gain + static_cast<float>(offset);
    metrics_.motions[i] *= gain;
  }
  metrics_.has_motion = args.previous.exists();
  metrics_.motion = static_cast<float>(real(motion) * per_signal / real(pixels_in(region)));
  const auto* lines = reinterpret_cast<const std::uint8_t*>(figures + args.first_line());
  metrics_.rows = {lines, region.height(), per_signal / samples_in_row_, offset};
  metrics_.columns = {lines + region.height() * sizeof(std::uint32_t), region.width(),
                      per_signal / samples_in_column_, offset};
  return metrics_;
}

void MetricsReader::lay_out(const Thumbnail& thumbnail) {
  const Rect& region = metrics_.region = thumbnail.region;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const int column = i % Thumbnail::kColumns * thumbnail.across.count / Thumbnail::kColumns;
    const int row = i / Thumbnail::kColumns * thumbnail.down.count / Thumbnail::kRows;
    sources_[i] = row * Thumbnail::kColumns + column;
    per_pixel_[i] = 1 / static_cast<float>(pixels_in(thumbnail.cell(column, row)));
  }
  samples_in_row_ = samples_in_column_ = 0;
  for (int x = region.left; x < region.right; ++x)
    samples_in_row_ += thumbnail.summed_columns.has(x) ? 1 : 0;
  for (int y = region.top; y < region.bottom; ++y)
    samples_in_column_ += thumbnail.summed_rows.has(y) ? 1 : 0;
}

}  // namespace cudaops
