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

  static Guarded<AnnotateSettings>& settings_of(GObject* self) {
    return static_cast<Annotate&>(of(self)).settings_;
  }

 private:
  /// What lasts from the element's start to its stop.
  struct Run {
    ObjectRef<GstPad> pad;
    std::vector<DetectorReport> reports;  ///< The latest, which have one start.
    ReportFitter fitter;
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
    std::vector<DetectorReport> arrived;
    input.begin(request, timeout.arrival);
    input.collect(element(), timeout, request.start + tolerance, request.epoch, arrived);
    for (DetectorReport& report : arrived) keep(std::move(report), request);

    const guint64 longest = input.settings().get().max_repeat.value_or(kLongestShowing);
    std::erase_if(run_.reports, [&](const DetectorReport& report) {
      const Time age = request.start - *report.start;
      return report.epoch != request.epoch ||
             (age > tolerance && static_cast<guint64>(age) > longest);
    });
    if (run_.reports.empty()) return {};
    return {.kind = Selection::Kind::kUse, .start = run_.reports[0].start};
  }

  /// Reports with one timestamp add up, as those of two detectors do.
  void keep(DetectorReport report, const FrameRequest& request) {
    constexpr std::size_t kMostReports = 16;
    std::vector<DetectorReport>& kept = run_.reports;
    if (!kept.empty() && (!report.start || report.start != kept[0].start ||
                          report.epoch != kept[0].epoch || kept.size() == kMostReports))
      kept.clear();
    if (!report.start) report = {report.frame, request.start, request.epoch};
    kept.push_back(std::move(report));
  }

  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> /*side_frames*/) override {
    const AnnotateSettings now = settings_.get();
    const Image& main = frame.video.shape;
    reader_.set(now);
    detections_.clear();
    reader_.read_labelled(frame.buffer, main, {}, detections_);
    if (run_.pad && side_pads().pads().all().empty()) run_ = {};
    for (const DetectorReport& report : run_.reports) {
      const Fitting fitting =
          run_.fitter.fitting(element(), run_.pad.get(), input_of(run_.pad.get()).settings().get(),
                              *report.frame, frame);
      reader_.read_labelled(report.frame->buffer.get(), report.frame->stream->shape, fitting,
                            detections_);
    }
    if (detections_.size() > Annotator::kMostDetections) {
      detections_.resize(Annotator::kMostDetections);
      if (!std::exchange(run_.has_warned, true))
        post_warning(element(),
                     text("Drawing only a frame's first ", detections_.size(), " detections."));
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

void install_annotate_properties(void* klass) {
  using S = AnnotateSettings;
  install_properties<S, Annotate::settings_of>(
      klass,
      {{&S::labels,
        g_param_spec_string("labels", "Labels",
                            "The kinds of detection to draw, separated by commas or semicolons, in "
                            "any letter case; all by default",
                            nullptr, kAnyTime)},
       {&S::min_confidence,
        g_param_spec_double("min-confidence", "Least confidence",
                            "Detections below this are ignored; one that states none is drawn", 0,
                            1, 0, kAnyTime)},
       {&S::draws_labels,
        g_param_spec_boolean("draw-labels", "Draw labels",
                             "Write each detection's label and score by its box", TRUE, kAnyTime)},
       {&S::line_width, g_param_spec_int("line-width", "Line width",
                                         "Pixels, inside the box; 0 goes by the frame's size", 0,
                                         kMaxSide, 0, kAnyTime)},
       {&S::colour, g_param_spec_int("color", "Color",
                                     "SDR 0xRRGGBB; -1 gives each label a steady colour of its own",
                                     -1, 0xFFFFFF, -1, kAnyTime)}});
}

}  // namespace
}  // namespace cudaops::annotate

using GstCudaOpsAnnotatePad = GstCudaOpsSidePad;
using GstCudaOpsAnnotatePadClass = GstCudaOpsSidePadClass;
G_DEFINE_TYPE(GstCudaOpsAnnotatePad, gst_cuda_ops_annotate_pad, gst_cuda_ops_side_pad_get_type())

static void gst_cuda_ops_annotate_pad_class_init(GstCudaOpsAnnotatePadClass* klass) {
  using namespace cudaops;
  klass->role = Role::kReports;
  add_debug_category(klass, "cudaannotatepad",
                     "What arrives on the detections pad of cudaannotate");
  install_properties<SideSettings, side_settings_of>(
      klass,
      {fit_property(), upright_boxes_property(),
       max_repeat_property("A report shows until the next, for at most this many nanoseconds",
                           annotate::kLongestShowing)});
}

static void gst_cuda_ops_annotate_pad_init(GstCudaOpsAnnotatePad* /*self*/) {}

using GstCudaOpsAnnotate = GstCudaOpsVideoFilter;
using GstCudaOpsAnnotateClass = GstCudaOpsVideoFilterClass;
G_DEFINE_TYPE(GstCudaOpsAnnotate, gst_cuda_ops_annotate, gst_cuda_ops_video_filter_get_type())

static void gst_cuda_ops_annotate_class_init(GstCudaOpsAnnotateClass* klass) {
  using namespace cudaops;
  describe_element(klass, "cudaannotate", "Draw detections", "Filter/Effect/Video/Hardware",
                   "Draws a detector's boxes, labels and scores, on CUDA or the CPU");
  add_main_pads(klass, video_caps().get());
  add_detections_pad(klass, gst_cuda_ops_annotate_pad_get_type());
  annotate::install_annotate_properties(klass);
}

static void gst_cuda_ops_annotate_init(GstCudaOpsAnnotate* self) {
  self->filter = new cudaops::annotate::Annotate(GST_ELEMENT_CAST(self));
}
