#include "base/meter/reducing_meter.h"

#include <utility>

namespace cudaops {

Totals Reduction::totals(const Tally& tally, std::uint64_t columns, std::uint64_t rows) const {
  if (measure.statistic == Statistic::kCrossings) {
    return {tally.value, columns > 0 ? (columns - 1) * rows : 0};
  }
  const std::uint64_t count = columns * rows;
  double sum = tally.value - static_cast<double>(count - tally.floored) * std::log(per_unit);
  if (tally.floored != 0) sum += static_cast<double>(tally.floored) * std::log(floor);
  return {sum, count, tally.floored};
}

void ReducingMeter::configure(GstCaps* caps) {
  reducer_.emplace(device());
  if (!gst_structure_has_name(gst_caps_get_structure(caps, 0), "audio/x-raw"))
    return Meter::configure(caps);
  audio_.emplace(caps);
}

void ReducingMeter::unconfigure() {
  Meter::unconfigure();
  reducer_.reset();
  staging_ = {};
  sampling_ = {};
  audio_.reset();
}

void ReducingMeter::restart() {
  Meter::restart();
  has_last_frame_ = false;
  next_timestamp_ = GST_CLOCK_TIME_NONE;
}

void ReducingMeter::measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                                  Window& frame) {
  if (grid.region.empty()) return;
  Job job(device(), buffer);
  const Reduction reduction =
      reduction_for(sampling_.of(device(), video(), scope.component, scope.domain));
  const Sampler& sampler = reduction.sampler;
  const Image image = job.read(buffer, video(), grid.region, sampler.components_read(), staging_);
  reducer_->reduce(job, image, sampler, grid, reduction.measure);
  for (int i = 0; const Tally& tally : reducer_->await(job)) {
    const Rect zone = grid.zone(i);
    frame.cells[i++] = reduction.totals(tally, zone.width(), zone.height());
  }
}

Window ReducingMeter::measure(GstBuffer* buffer, const MeterSettings& settings) {
  if (!audio_) return Meter::measure(buffer, settings);
  if (GST_BUFFER_IS_DISCONT(buffer)) {
    close_window();
    restart();
  }
  const std::size_t length = audio_->read(buffer);
  if (length == 0) return {};
  const int rate = audio_->info().rate;
  const Reduction reduction = reduction_for(audio_sampling(audio_->info(), settings.domain));
  const GstClockTime start =
      GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : next_timestamp_;
  const auto duration_of = [&](std::size_t frames) {
    return GST_FRAMES_TO_CLOCK_TIME(frames, rate);
  };
  const auto time_at = [&](std::size_t frame) {
    return GST_CLOCK_TIME_IS_VALID(start) ? start + duration_of(frame) : start;
  };
  const std::size_t window_length =
      std::max<guint64>(1, GST_CLOCK_TIME_TO_FRAMES(settings.interval, rate));

  Job job(device(), nullptr);
  audio_->bring(device());
  Window whole;
  for (std::size_t first = 0; first < length;) {
    if (open_frames_ >= window_length) close_window();
    if (open_window().empty()) open_frames_ = 0;
    const std::size_t count =
        settings.interval == 0 ? length : std::min(length - first, window_length - open_frames_);
    const Window part{time_at(first), duration_of(count),
                      measure_channels(job, reduction, first, count)};
    whole.extend(part);
    open_window().extend(part);
    open_frames_ += count;
    open_window().duration = duration_of(open_frames_);
    if (open_frames_ >= window_length) close_window();
    first += count;
  }
  whole.duration = duration_of(length);
  next_timestamp_ = time_at(length);
  return whole;
}

std::vector<Totals> ReducingMeter::measure_channels(Job& job, const Reduction& reduction,
                                                    std::size_t first, std::size_t count) {
  // A pair belongs to the window of its later sample.
  const bool takes_last_frame =
      std::exchange(has_last_frame_, true) && reduction.measure.statistic == Statistic::kCrossings;
  const Samples samples = audio_->part(first, count, takes_last_frame);
  reducer_->reduce(job, samples, reduction.measure);
  std::vector<Totals> cells;
  for (const Tally& tally : reducer_->await(job))
    cells.push_back(reduction.totals(tally, samples.length, 1));
  return cells;
}

void ReducingMeter::describe(const Window& window, GstStructure* message) const {
  describe_totals(window.overall(), audio_ ? audio_->info().rate : 0, message);
  if (!audio_ && window.cells.size() == 1) return;
  set_array(message, audio_ ? "channels" : "zones", window.cells.size(),
            [&](std::size_t i) { return headline(window.cells[i]); });
}

}  // namespace cudaops
