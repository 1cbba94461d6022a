#include "base/meter/reader.h"

namespace cudaops {
namespace {

bool is_known(GstClockTime time) { return GST_CLOCK_TIME_IS_VALID(time); }

class VideoReader final : public Reader {
 public:
  VideoReader(GstCaps* caps, Engine& engine, Report report)
      : Reader(engine, std::move(report)), video_(parse_video_caps(caps, "sink")) {}

  void restart() override {
    Reader::restart();
    last_end_ = GST_CLOCK_TIME_NONE;
  }

 private:
  /// Whether a frame's duration says when the next can start, as far as the stream has shown.
  enum class Durations { kUntried, kTrue, kTooLong };

  Window measure(GstBuffer* buffer, const MeterSettings& settings,
                 const ReductionFor& reduction_for) override {
    if (is_empty_gap(buffer)) return {};
    check_frame(buffer, video_, "sink");
    const ZoneGrid grid = zone_grid(settings, video_.shape.bounds());
    Window frame{GST_BUFFER_PTS(buffer), frame_duration(buffer, video_.info),
                 std::vector<Totals>(grid.count())};
    if (!grid.region.empty()) {
      Job job(engine(), buffer);
      const Reduction reduction = reduction_for(sampling_for(job, settings));
      const Accumulator wanted{reduction.probe, reduction.measure, grid};
      reducer().reduce(job, buffer, video_, {&wanted, 1});
      const std::span<const Tally> tallies = reducer().await(job);
      for (int i = 0; i < grid.count(); ++i) {
        const Rect zone = grid.zone(i);
        frame.cells[i] = reduction.totals(tallies[i], zone.width(), zone.height());
      }
    }
    add_to_window(frame, settings.interval);
    return frame;
  }

  void add_to_window(const Window& frame, GstClockTime interval) {
    // Frame times are rounded, and three thirds must make a whole.
    const GstClockTime limit = interval - std::min<GstClockTime>(interval, GST_USECOND);
    Window& open = open_window();
    judge_durations(frame);
    if (is_known(frame.timestamp) && is_known(open.timestamp) &&
        (frame.timestamp < open.timestamp || frame.timestamp - open.timestamp >= limit)) {
      close_window();
    }

    const bool timed = is_known(frame.timestamp) && (open.empty() || is_known(open.timestamp));
    // A frame with no timestamp starts where the one before it ended.
    GstClockTime start = is_known(open.duration) ? open.duration : 0;
    if (timed && !open.empty()) start = frame.timestamp - open.timestamp;
    const GstClockTime end = is_known(frame.duration)
                                 ? start + std::min(frame.duration, G_MAXUINT64 - 1 - start)
                                 : start;
    const bool is_first = open.empty();
    open.extend(frame);
    if (!is_first) open.duration = end;

    // Only the next frame can prove a window full, but waiting for it delays the message.
    const bool full = end >= limit && (!timed || limit == 0 || durations_ == Durations::kTrue);
    if (full || (!timed && !is_known(frame.duration))) close_window();
  }

  void judge_durations(const Window& frame) {
    if (is_known(frame.timestamp) && is_known(last_end_) && durations_ != Durations::kTooLong) {
      const bool overlaps =
          last_end_ > frame.timestamp && last_end_ - frame.timestamp > GST_USECOND;
      durations_ = overlaps ? Durations::kTooLong : Durations::kTrue;
    }
    const bool ends = is_known(frame.timestamp) && is_known(frame.duration);
    last_end_ = ends ? frame.timestamp + frame.duration : GST_CLOCK_TIME_NONE;
  }

  const Sampling& sampling_for(Job& job, const MeterSettings& settings) {
    const std::pair wanted{settings.component, settings.domain};
    if (sampled_ == wanted) return sampling_.sampling;
    sampled_.reset();
    sampling_ = video_sampling(video_, settings.component, settings.domain);
    if (const std::size_t bytes = sampling_.table.size() * sizeof(float); bytes != 0) {
      const auto stride = static_cast<std::ptrdiff_t>(bytes);
      const Plane table{table_.reserve(job.engine(), bytes), stride};
      job.engine().copy(Direction::kToEngine, table,
                        {reinterpret_cast<std::uint8_t*>(sampling_.table.data()), stride}, bytes,
                        1);
      sampling_.sampling.probe.table = reinterpret_cast<const float*>(table.data);
    }
    sampled_ = wanted;
    return sampling_.sampling;
  }

  VideoStream video_;
  std::optional<std::pair<MeterComponent, Domain>> sampled_;
  VideoSampling sampling_;
  Scratch table_;
  Durations durations_ = Durations::kUntried;
  GstClockTime last_end_ = GST_CLOCK_TIME_NONE;
};

}  // namespace

std::unique_ptr<Reader> make_video_reader(GstCaps* caps, Engine& engine, Report report) {
  return std::make_unique<VideoReader>(caps, engine, std::move(report));
}

}  // namespace cudaops
