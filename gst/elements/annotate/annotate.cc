// cudaannotate: draws the detections that cudaredact would read.
#include "base/video_filter.h"
#include "elements/annotate/annotator.h"
#include "elements/elements.h"
#include "elements/redact/pads.h"

namespace cudaops::annotate {
namespace {

/// For how long a report shows, unless max-last-buffer-repeat is set.
constexpr guint64 kLongestShowing = GST_SECOND;

struct AnnotateSettings : DetectionSettings {
  bool draws_labels;
  int line_width;
  int colour;
};

class Annotate final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

  static void init_class(void* klass);

 private:
  /// What lasts from the element's start to its stop.
  struct Run {
    ObjectRef<GstPad> pad;
    std::vector<Timeline::Entry> reports;  ///< The latest, which have one start.
    Fitter fitter;
    bool has_warned = false;
  };

  void stop() override {
    run_ = {};
    annotator_ = {};
    VideoFilter::stop();
  }

  void observe(GstEvent* event) override {
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) run_.reports.clear();
    VideoFilter::observe(event);
  }

  Selection vouch() override {
    const Pads pads = side_pads().pads().all();
    if (pads.empty()) return {};
    if (pads[0] != run_.pad) run_ = {share_object(pads[0].get())};
    SideInput& input = input_of(run_.pad.get());
    const FrameRequest& request = side_pads().request();
    const Timeout timeout =
        side_pads().timeout_for(request.start, std::chrono::steady_clock::now());
    const Time tolerance = std::clamp<Time>(request.length / 2, 1, kTimeTolerance);
    std::vector<Timeline::Entry> arrived;
    input.begin(request, timeout.arrival);
    input.collect(timeout, request.start + tolerance, request.epoch, arrived);
    for (Timeline::Entry& report : arrived) keep(std::move(report), request);

    const guint64 longest = input.settings().get().max_repeat.value_or(kLongestShowing);
    std::erase_if(run_.reports, [&](const Timeline::Entry& report) {
      const Time age = request.start - *report.start;
      return report.epoch != request.epoch ||
             (age > tolerance && static_cast<guint64>(age) > longest);
    });
    if (run_.reports.empty()) return {};
    return {.kind = Selection::Kind::kUse, .start = run_.reports[0].start};
  }

  /// Reports with one timestamp add up, as those of two detectors do.
  void keep(Timeline::Entry report, const FrameRequest& request) {
    constexpr std::size_t kMostReports = 16;
    std::vector<Timeline::Entry>& kept = run_.reports;
    if (!kept.empty() && (!report.start || report.start != kept[0].start ||
                          report.epoch != kept[0].epoch || kept.size() == kMostReports))
      kept.clear();
    if (!report.start)
      report = {.frame = report.frame, .start = request.start, .epoch = request.epoch};
    kept.push_back(std::move(report));
  }

  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> /*side_frames*/) override {
    const AnnotateSettings now = settings_.get();
    const Image& main = frame.video.shape;
    reader_.set(now);
    detections_.clear();
    reader_.read_labelled(frame.buffer, main, {}, detections_);
    if (run_.pad && side_pads().pads().all().empty()) run_ = {};
    for (const Timeline::Entry& report : run_.reports) {
      const SideSettings wanted = input_of(run_.pad.get()).settings().get();
      const Fitting fitting = run_.fitter.fit(run_.pad.get(), *report.frame, frame, wanted.fit,
                                              wanted.upright.value_or(true));
      reader_.read_labelled(report.frame->buffer.get(), report.frame->stream->shape, fitting,
                            detections_);
    }
    if (detections_.size() > Annotator::kMostDetections) {
      detections_.resize(Annotator::kMostDetections);
      if (!std::exchange(run_.has_warned, true))
        post_warning(element(), "Drawing only a frame's first ", detections_.size(),
                     " detections.");
    }
    Pass pass;
    annotator_.draw(detections_,
                    {main.width, main.height, pixel_aspect_of(frame.video.info), frame.orientation,
                     frame.video.space, now.line_width, now.colour, now.draws_labels},
                    pass.items);
    return drawing_of(std::move(pass), frame);
  }

  Guarded<AnnotateSettings> settings_;
  Run run_;
  DetectionReader reader_{nullptr};
  std::vector<LabelledBox> detections_;
  Annotator annotator_;
};

void init_annotate_pad_class(void* klass) {
  add_debug_category(klass, "cudaannotatepad",
                     "What arrives on the detections pad of cudaannotate");
  add_fit_and_upright(klass);
  add_max_repeat(klass, "A report shows until the next, for at most this many nanoseconds",
                 kLongestShowing);
}

void Annotate::init_class(void* klass) {
  describe_element(klass, "cudaannotate", "Draw detections", "Filter/Effect/Video/Hardware",
                   "Draws a detector's boxes, labels and scores, on CUDA or the CPU");
  add_main_pads(klass, video_caps().get());
  add_detections_pad(
      klass, register_side_pad("GstCudaOpsAnnotatePad", Role::kReports, init_annotate_pad_class));

  using S = AnnotateSettings;
  const auto add = properties_of(klass, &Annotate::settings_);
  add.text(&S::labels, "labels", "Labels",
           "The kinds of detection to draw, separated by commas or semicolons, in any letter case; "
           "all by default");
  add.number(&S::min_confidence, "min-confidence", "Least confidence",
             "Detections below this are ignored; one that states none is drawn", 0, 1, 0);
  add.flag(&S::draws_labels, "draw-labels", "Draw labels",
           "Write each detection's label and score by its box", true);
  add.number(&S::line_width, "line-width", "Line width",
             "Pixels, inside the box; 0 goes by the frame's size", 0, kMaxSide, 0);
  add.number(&S::colour, "color", "Color",
             "SDR 0xRRGGBB; -1 gives each label a steady colour of its own", -1, 0xFFFFFF, -1);
}

}  // namespace
}  // namespace cudaops::annotate

GType cudaops::annotate_type() {
  return Filter::type_for<annotate::Annotate>("GstCudaOpsAnnotate", VideoFilter::type());
}
