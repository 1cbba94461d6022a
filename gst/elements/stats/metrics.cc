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

FrameMetrics& MetricsReader::read(const StatisticsArgs& args, const StatisticsOutput& output,
                                  double black, double span) {
  const Rect& region = metrics_.region = args.thumbnail.region;
  if (region_ != region) lay_out(args.thumbnail);
  const auto gain = static_cast<float>(1 / span);
  const auto offset = static_cast<float>(-black / span);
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
  metrics_.has_motion = args.previous.exists();
  metrics_.motion = mean_of_cells([&](int i) { return metrics_.motions[i]; });
  const double line_gain = 1 / span / Thumbnail::kLineSamples;
  metrics_.rows = {output.profiles, region.height(), line_gain, -black / span};
  metrics_.columns = {output.profiles + region.height(), region.width(), line_gain, -black / span};
  metrics_.colours = {output.cells->colours.data(), args.image.coding};
  return metrics_;
}

void MetricsReader::lay_out(const Thumbnail& thumbnail) {
  region_ = thumbnail.region;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const int column = i % Thumbnail::kColumns * thumbnail.across.count / Thumbnail::kColumns;
    const int row = i / Thumbnail::kColumns * thumbnail.down.count / Thumbnail::kRows;
    sources_[i] = row * Thumbnail::kColumns + column;
    per_pixel_[sources_[i]] = 1 / static_cast<float>(pixels_in(thumbnail.cell(column, row)));
  }
}

}  // namespace cudaops
