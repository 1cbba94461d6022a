#include "base/meter/reader.h"

namespace cudaops {
namespace {

class VideoReader final : public Reader {
 public:
  VideoReader(GstCaps* caps, Engine& engine, Report report)
      : Reader(engine, std::move(report)), video_(parse_video_caps(caps, "sink")) {}

 private:
  Window measure(GstBuffer* buffer, const MeterSettings& settings, const Ask& ask) override {
    if (is_empty_gap(buffer)) return {};
    check_frame(buffer, video_, "sink");
    const ZoneGrid grid = zone_grid(settings, video_.shape.bounds());
    Window frame{GST_BUFFER_PTS(buffer), frame_duration(buffer, video_.info),
                 std::vector<Totals>(grid.count())};
    if (!grid.region.empty()) {
      Job job(engine(), buffer);
      const Question question = ask(gauge_for(job, settings));
      job.run(&Backend::measure_frame,
              FrameMeterArgs{read_image(job, buffer, grid.region, question.probe), question.probe,
                             grid, question.measure, output()});
      job.wait();
      for (int i = 0; i < grid.count(); ++i) {
        const Rect zone = grid.zone(i);
        frame.cells[i] = question.totals(tally(i), zone.width(), zone.height());
      }
    }

    Window& open = open_window();
    // Without durations, the window would stay open until time had caught up again.
    if (frame.timestamp < open.timestamp && GST_CLOCK_TIME_IS_VALID(open.timestamp)) close_window();
    open.extend(frame);
    // Frame durations are rounded, and three thirds must make a whole.
    constexpr GstClockTime kRounding = GST_USECOND;
    const bool has_clock =
        (GST_CLOCK_TIME_IS_VALID(open.duration) && GST_CLOCK_TIME_IS_VALID(frame.duration)) ||
        (GST_CLOCK_TIME_IS_VALID(open.timestamp) && GST_CLOCK_TIME_IS_VALID(frame.timestamp));
    const GstClockTime covered = GST_CLOCK_TIME_IS_VALID(open.duration) ? open.duration : 0;
    if (!has_clock || covered + kRounding >= settings.interval) close_window();
    return frame;
  }

  /// A probe of one component needs no other plane uploaded.
  Image read_image(Job& job, GstBuffer* buffer, const Rect& region, const Probe& probe) {
    MappedImage mapped = job.map(buffer, video_, GST_MAP_READ);
    if (mapped.reachable) return mapped.image;
    for (int c = 0; c < kComponents && probe.reads_one_component(); ++c) {
      if (c != probe.component) mapped.image.format.components[c] = {};
    }
    return job.upload(mapped.image, region, staging_);
  }

  const Gauge& gauge_for(Job& job, const MeterSettings& settings) {
    const std::pair wanted{settings.component, settings.domain};
    if (gauged_ == wanted) return gauge_.gauge;
    gauged_.reset();
    gauge_ = video_gauge(video_, settings.component, settings.domain);
    if (const std::size_t bytes = gauge_.table.size() * sizeof(float); bytes != 0) {
      const auto stride = static_cast<std::ptrdiff_t>(bytes);
      const Plane table{table_.reserve(job.engine(), bytes), stride};
      job.engine().copy(Direction::kToEngine, table,
                        {reinterpret_cast<std::uint8_t*>(gauge_.table.data()), stride}, bytes, 1);
      gauge_.gauge.probe.table = reinterpret_cast<const float*>(table.data);
    }
    gauged_ = wanted;
    return gauge_.gauge;
  }

  VideoStream video_;
  std::optional<std::pair<MeterComponent, Domain>> gauged_;
  VideoGauge gauge_;
  Scratch table_;
  Scratch staging_;
};

}  // namespace

std::unique_ptr<Reader> make_video_reader(GstCaps* caps, Engine& engine, Report report) {
  return std::make_unique<VideoReader>(caps, engine, std::move(report));
}

}  // namespace cudaops
