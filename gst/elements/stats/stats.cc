// cudastats: how bright, sharp and lively the picture is, and when it is black, flat, frozen,
// cut or between bars.
#include "base/meter/meter.h"
#include "elements/elements.h"
#include "elements/stats/events.h"
#include "elements/stats/statistics_pass.h"

namespace cudaops {
namespace {

constexpr const char* kStatsMeta = "GstCudaOpsStatsMeta";

class Stats final : public Meter {
 public:
  explicit Stats(GstElement* element)
      : Meter(element, "cudastats", kStatsMeta), event_log_(element, "notify::event-location") {}

  static void init_class(void* klass);

 private:
  void configure(GstCaps* caps) override {
    Meter::configure(caps);
    pass_.emplace(device(), video());
  }

  void unconfigure() override {
    Meter::unconfigure();
    pass_.reset();
  }

  void restart() override {
    Meter::restart();
    if (pass_) pass_->forget();
  }

  void start() override {
    Meter::start();
    event_log_.start(event_log_settings());
    detector_ = make_detector();
    light_ = {};
  }

  void conclude() override {
    Meter::conclude();
    detector_.finish();
  }

  void stop() override {
    Meter::stop();
    event_log_.stop();
  }

  void observe(GstEvent* event) override {
    Meter::observe(event);
    const GstEventType type = GST_EVENT_TYPE(event);
    if (type == GST_EVENT_SEGMENT) detector_.note_segment();
    if (type == GST_EVENT_SEGMENT_DONE) detector_.finish_cuts();
    if (type == GST_EVENT_EOS) {
      begin_event_log();
      detector_.finish();
    }
    if (type == GST_EVENT_FLUSH_STOP) detector_.finish();
    if (type == GST_EVENT_STREAM_START) start_stream(event);
  }

  /// After a flush, the same stream may be announced again.
  void start_stream(GstEvent* event) {
    const char* id = parsed(gst_event_parse_stream_start, event);
    if (stream_id_ != id) light_ = {};
    stream_id_ = id;
  }

  void measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                     Window& frame) override {
    const StatsSettings settings = settings_.get();
    if (std::exchange(bins_, settings.bins) != settings.bins) close_window();
    FrameMetrics& metrics = pass_->run(buffer, scope, grid, settings, frame);
    metrics.region = metrics.region.moved(-picture().left, -picture().top);
    if (std::optional<LightLevels>& own = frame.moments.light) {
      own = light_ = {std::max(light_.max_cll, own->max_cll),
                      std::max(light_.max_fall, own->max_fall)};
    }
    begin_event_log();
    const Times start = Times::in(segment(), frame.timestamp);
    detector_.add({start, end_of(start, frame.duration), frame.duration,
                   GST_BUFFER_DURATION_IS_VALID(buffer), GST_BUFFER_IS_DISCONT(buffer)},
                  metrics, settings);
  }

  Times end_of(const Times& start, GstClockTime duration) const {
    if (!GST_CLOCK_TIME_IS_VALID(start.timestamp) || !GST_CLOCK_TIME_IS_VALID(duration) ||
        segment().rate < 0)
      return start;
    return Times::in(
        segment(), std::min(start.timestamp + duration, std::max(segment().stop, start.timestamp)));
  }

  EventDetector make_detector() {
    return EventDetector([this](const Event& event) {
      StructurePtr message(gst_structure_new("cudastats-event", "event", G_TYPE_STRING,
                                             event.name.c_str(), nullptr));
      set_times(message.get(), event.times, event.duration);
      if (const std::optional<Rect>& picture = event.picture) {
        gst_structure_set(message.get(), "x", G_TYPE_INT, picture->left, "y", G_TYPE_INT,
                          picture->top, "width", G_TYPE_INT, picture->width(), "height", G_TYPE_INT,
                          picture->height(), nullptr);
      }
      if (meter_settings().stamp) add_stamp(message.get(), g_get_real_time());
      CUDAOPS_DEBUG(element(), take_string(gst_structure_to_string(message.get())));
      event_log_.write(event_log_settings(), message.get(), event_columns());
      gst_element_post_message(
          element(), gst_message_new_element(GST_OBJECT_CAST(element()), message.release()));
    });
  }

  void begin_event_log() { event_log_.begin(event_log_settings(), event_columns()); }

  /// A stored format: events with more fields add no column.
  const Columns& event_columns() {
    // Never destroyed: streaming threads may outlive static destructors.
    static const auto& stamped = *new Columns{
        "event", "timestamp", "stream-time", "running-time", "duration", "element", "utc"};
    static const auto& plain = *new Columns(stamped.begin(), stamped.end() - 2);
    return meter_settings().stamp ? stamped : plain;
  }

  LogSettings event_log_settings() {
    const MeterSettings meter = meter_settings();
    return {settings_.get().event_location, meter.append, meter.errors};
  }

  void describe(const Window& window, GstStructure* message) const override {
    const Totals totals = window.overall();
    const Moments& moments = window.moments;
    const auto share = [&](double sum) { return moments.count != 0 ? sum / moments.count : NAN; };
    gst_structure_set(message, "count", G_TYPE_UINT64, totals.count,                  //
                      "mean", G_TYPE_DOUBLE, share(totals.value),                     //
                      "stddev", G_TYPE_DOUBLE, std::sqrt(share(moments.deviations)),  //
                      "min", G_TYPE_DOUBLE, moments.least,                            //
                      "max", G_TYPE_DOUBLE, moments.most,                             //
                      "dark", G_TYPE_DOUBLE, share(moments.dark),                     //
                      "bright", G_TYPE_DOUBLE, share(moments.bright),                 //
                      "out-of-range", G_TYPE_DOUBLE, share(moments.out_of_range),     //
                      "sharpness", G_TYPE_DOUBLE,
                      moments.inner != 0 ? moments.laplacian / moments.inner : 0.0,  //
                      "motion", G_TYPE_DOUBLE, moments.count != 0 ? share(totals.motion) : 0.0,
                      nullptr);
    if (moments.light) {
      gst_structure_set(message, "max-cll", G_TYPE_DOUBLE, moments.light->max_cll,  //
                        "max-fall", G_TYPE_DOUBLE, moments.light->max_fall, nullptr);
    }
    if (!moments.histogram.empty())
      set_array(message, "histogram", moments.histogram.size(),
                [&](std::size_t i) { return moments.histogram[i]; });
    if (window.cells.size() == 1) return;
    for (const auto& [name, sum] :
         {std::pair{"zones", &Totals::value}, {"zone-motion", &Totals::motion}}) {
      set_array(message, name, window.cells.size(), [&window, field = sum](std::size_t i) {
        const Totals& zone = window.cells[i];
        return zone.count != 0 ? zone.*field / static_cast<double>(zone.count) : NAN;
      });
    }
  }

  Guarded<StatsSettings> settings_;
  Log event_log_;
  std::optional<StatisticsPass> pass_;
  int bins_ = 0;  ///< Of the open window.
  EventDetector detector_ = make_detector();
  LightLevels light_;
  std::string stream_id_;
};

void Stats::init_class(void* klass) {
  describe_element(klass, "cudastats", "Picture statistics", "Filter/Analyzer/Video/Hardware",
                   "Posts the levels, sharpness and motion of video, and when it is black, flat, "
                   "frozen, cut or between black bars, on CUDA or the CPU");
  add_meter_pads(klass, kStatsMeta, false);
  using S = StatsSettings;
  const auto add = properties_of(klass, &Stats::settings_);
  add.number(&S::dark_level, "dark-level", "Dark level",
             "A sample at or below this is dark; black is 0 and white is 1", 0, 1, 0.1);
  add.number(&S::bright_level, "bright-level", "Bright level",
             "A sample at or above this is bright", 0, 1, 0.98);
  add.number(&S::bins, "bins", "Bins",
             "The equal parts of the code range that the field histogram counts; 0 for none", 0,
             kMaxBins, 0);
  add.flag(&S::light_levels, "light-levels", "Light levels",
           "PQ video: add the fields max-cll and max-fall", false);
  add.number(&S::black_share, "black-share", "Black share",
             "A frame is black if at least this share of it is dark", 0, 1, 0.98);
  add.number(&S::black_duration, "black-duration", "Black duration",
             "Nanoseconds of black frames that make a black-start", 0, G_MAXUINT64, 2 * GST_SECOND);
  add.number(
      &S::freeze_threshold, "freeze-threshold", "Freeze threshold",
      "The motion that counts as none. Key frames and other coding noise are allowed for besides",
      0, 1, 0.001);
  add.number(&S::freeze_duration, "freeze-duration", "Freeze duration",
             "Nanoseconds of frozen frames that make a freeze-start", 0, G_MAXUINT64,
             2 * GST_SECOND);
  add.number(&S::scene_threshold, "scene-threshold", "Scene threshold",
             "How unlike two frames must be for a scene-change, beyond the motion around them: "
             "unrelated pictures are 0.5, and 1 turns it off",
             0, 1, 0.1);
  add.number(&S::flat_duration, "flat-duration", "Flat duration",
             "Nanoseconds of frames of one colour that make a flat-start", 0, G_MAXUINT64,
             2 * GST_SECOND);
  add.number(&S::bars_duration, "bars-duration", "Bars duration",
             "Nanoseconds of frames with black bars that make a bars-start", 0, G_MAXUINT64,
             2 * GST_SECOND);
  add.text(&S::event_location, "event-location", "Event location",
           "A file to write each event to, as location does measurements");
}

}  // namespace

GType stats_type() { return Filter::type_for<Stats>("GstCudaOpsStats", Meter::type()); }

}  // namespace cudaops
