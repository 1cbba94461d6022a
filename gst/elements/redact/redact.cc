// cudaredact: hides fixed regions, detections and what a mask marks. When in doubt, it hides more.
#include "base/mask_warnings.h"
#include "base/painter.h"
#include "elements/elements.h"
#include "elements/redact/detections.h"
#include "elements/redact/held_boxes.h"
#include "elements/redact/pads.h"

namespace cudaops {
namespace {

struct RedactSettings : DetectionSettings {
  std::shared_ptr<const Regions> regions;
  Style style;
  unsigned colour;
  int block_size;
  guint64 hold;
  double mask_threshold;
  bool invert;
  bool upright;

  Partly partly() const { return invert ? Partly::kNotCovered : Partly::kCovered; }
};

int block_for(int block_size, const Image& frame) {
  const int wanted =
      block_size != 0 ? block_size : divide_up(std::min(frame.width, frame.height), 16);
  return divide_up(wanted, 4) * 4;
}

class Redact final : public Painter {
 public:
  using Painter::Painter;

  static Guarded<RedactSettings>& settings_of(GObject* self) {
    return static_cast<Redact&>(of(self)).settings_;
  }

 private:
  enum class Warning { kTooMany, kAstray, kNoAlpha, kStale };

  /// What the fixed regions' pixels depend on.
  struct Placing {
    std::shared_ptr<const Regions> regions;
    Rect frame;
    Orientation turn;
    Partly partly;

    bool operator==(const Placing&) const = default;
  };

  void start() override {
    mask_warnings_ = MaskWarnings(element());
    warnings_ = 0;
    held_ = {};
    Painter::start();
  }

  void observe(GstEvent* event) override {
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) held_.note_flush();
    Painter::observe(event);
  }

  bool misses_released_pads() const override { return true; }

  void begin_plan(Plan& /*plan*/, const MainFrame& /*frame*/) override {
    now_ = settings_.get();
    if (!now_.regions->fault().empty())
      throw Error(GST_LIBRARY_ERROR_SETTINGS, now_.regions->fault());
  }

  void pass_over(std::span<const Shown> shown, const MainFrame& frame) override {
    note_detections(shown, frame);
  }

  void place(std::span<const Shown> shown, const MainFrame& frame, Plan& plan) override {
    const Image& main = frame.video.shape;
    const Orientation turn = now_.upright ? frame.orientation.inverse() : Orientation{};
    note_detections(shown, frame);
    Hiding hiding{now_.style, now_.colour, block_for(now_.block_size, main), now_.mask_threshold,
                  now_.invert};
    const bool is_sure = is_within_limits() && add_mask(shown, turn, main, plan);
    if (is_sure) {
      const Covering& fixed = fixed_regions({now_.regions, main.bounds(), turn, now_.partly()});
      hiding.shapes = fixed.shapes;
      hiding.boxes = fixed.boxes;
      held_.append_to(hiding.boxes);
    }
    const bool has_none = hiding.boxes.empty() && !hiding.shapes && plan.layers.empty();
    if (!is_sure || (hiding.inverts && has_none)) {
      hiding.inverts = false;
      hiding.boxes = {Box::of(main.bounds())};
    }
    plan.changed = areas_touched(hiding, !plan.layers.empty(), main);
    plan.work = std::move(hiding);
  }

  void note_detections(std::span<const Shown> shown, const MainFrame& frame) {
    const Image& main = frame.video.shape;
    const Demand& demand = side_pads().demand();
    const bool is_reversed = demand.position && frame.segment.rate * frame.segment.applied_rate < 0;
    held_.begin_frame(is_reversed ? -demand.stream_start() : demand.stream_start(),
                      static_cast<Time>(now_.hold), main, now_.partly());
    reader_.set(now_, now_.partly());
    std::vector<Box> boxes;
    reader_.read(frame.buffer, main, main, boxes);
    for (const Shown& one : shown) {
      if (input_of(one.pad).reads_pixels()) continue;
      reader_.read(one.frame->buffer.get(), one.frame->stream->shape, main, boxes);
      check_freshness(one, demand.start);
    }
    held_.add(std::move(boxes));
  }

  void check_freshness(const Shown& detections, Time now) {
    if (std::exchange(last_detections_, detections.frame->content) != detections.frame->content ||
        now < fresh_at_)
      fresh_at_ = now;
    if (now - fresh_at_ <= 2 * Time{GST_SECOND} ||
        input_of(detections.pad).settings().get().max_repeat != GST_CLOCK_TIME_NONE)
      return;
    warn_once(Warning::kStale,
              "The detections are 2 s old, and what has moved since is not hidden. Set "
              "detections::max-last-buffer-repeat to withhold frames when the detector stops.");
  }

  bool is_within_limits() {
    if (!held_.overflows() && now_.regions->outlines().size() + held_.size() <= kMaxBoxes &&
        now_.regions->polygon_corners() <= kMaxCorners)
      return true;
    warn_once(Warning::kTooMany,
              text("Hiding the whole frame while there are more than ", kMaxBoxes,
                   " regions, held ones included, or more than ", kMaxCorners, " corners."));
    return false;
  }

  /// Returns false if the mask cannot say what to hide.
  bool add_mask(std::span<const Shown> shown, Orientation turn, const Image& main, Plan& plan) {
    const auto mask = std::ranges::find_if(
        shown, [](const Shown& one) { return input_of(one.pad).reads_pixels(); });
    if (mask == shown.end()) return true;
    const Channel channel = channel_of_mask(mask->pad);
    const VideoStream& stream = *mask->frame->stream;
    if (channel != Channel::kColor && !stream.shape.format.has_alpha) {
      warn_once(Warning::kNoAlpha,
                text("Hiding the whole frame: mask::channel asks for alpha, which the mask's "
                     "format, ",
                     GST_VIDEO_INFO_NAME(&stream.info), ", lacks."));
      return false;
    }
    mask_warnings_.check(engine(), *mask->frame, channel, false);
    if (now_.upright) turn = mask->frame->orientation.then(turn);
    plan.layers.push_back(
        {mask->frame, {.is_mask = true, .channel = channel, .turn = turn}, {main.bounds()}});
    return true;
  }

  const Covering& fixed_regions(const Placing& placing) {
    if (placing == placing_) return covering_;
    covering_ = cover(*placing.regions, placing.frame.right, placing.frame.bottom, placing.turn,
                      placing.partly);
    placing_ = placing;
    if (const std::size_t astray = placing.regions->first_astray()) {
      warn_once(Warning::kAstray, text("Region ", astray,
                                       " lies wholly off the picture. Regions "
                                       "are in fractions of it, from 0 to 1, not in pixels."));
    }
    return covering_;
  }

  void warn_once(Warning warning, const std::string& what) {
    const unsigned bit = 1U << static_cast<unsigned>(warning);
    if ((std::exchange(warnings_, warnings_ | bit) & bit) == 0) post_warning(element(), what);
  }

  Guarded<RedactSettings> settings_;
  RedactSettings now_{};  ///< For the current frame.
  std::optional<Placing> placing_;
  Covering covering_;
  DetectionReader reader_;
  HeldBoxes held_;
  std::uint64_t last_detections_ = 0;
  Time fresh_at_ = 0;
  MaskWarnings mask_warnings_{element()};
  unsigned warnings_ = 0;
};

void install_redact_properties(void* klass) {
  const GType style =
      register_enum("GstCudaOpsRedactStyle", {{"fill", "One colour, which cannot be undone"},
                                              {"pixelate", "The mean of each block"},
                                              {"blur", "The means of the blocks, smoothed"}});
  using S = RedactSettings;
  install_properties<S, Redact::settings_of>(
      klass,
      {{gst_param_spec_array("regions", "Regions",
                             "Boxes <x,y,width,height> and polygons <x,y,x,y,x,y,...> in fractions "
                             "of the picture, as in <<0,0,0.25,0.5>,<0.5,0.5,1,0.5,1,1>>",
                             nullptr, kAnyTime),
        [](S& settings, const GValue* value) {
          settings.regions = std::make_shared<Regions>(value);
        },
        [](S& settings, GValue* value) { g_value_copy(settings.regions->value(), value); }},
       {&S::style,
        g_param_spec_enum("style", "Style", "What hidden parts become", style, 0, kAnyTime)},
       {&S::colour, g_param_spec_uint("color", "Color", "For style=fill: SDR 0xRRGGBB, opaque", 0,
                                      G_MAXUINT, 0, kAnyTime)},
       {&S::block_size,
        g_param_spec_int("block-size", "Block size",
                         "Pixels, rounded up to a multiple of 4; 0 is a sixteenth of the frame's "
                         "shorter side",
                         0, kMaxSide, 0, kAnyTime)},
       {&S::labels,
        g_param_spec_string("labels", "Labels",
                            "The kinds of detection to hide, separated by commas, in any letter "
                            "case; all by default",
                            nullptr, kAnyTime)},
       {&S::min_confidence,
        g_param_spec_double("min-confidence", "Least confidence",
                            "Detections below this are ignored; one that states none is hidden", 0,
                            1, 0, kAnyTime)},
       {&S::margin, g_param_spec_double(
                        "margin", "Margin",
                        "Each side of a detection moves out by this share of its width or height",
                        0, 100, 0.15, kAnyTime)},
       {&S::hold,
        g_param_spec_uint64("hold", "Hold",
                            "Nanoseconds for which a detection stays hidden after its frame", 0,
                            kLatestTime, 500 * GST_MSECOND, kAnyTime)},
       {&S::mask_threshold,
        g_param_spec_double("mask-threshold", "Mask threshold",
                            "Hide where the mask is above this; black is 0 and white is 1", 0, 1, 0,
                            kAnyTime)},
       {&S::invert, g_param_spec_boolean("invert", "Invert", "Hide everything but the regions",
                                         FALSE, kAnyTime)},
       {&S::upright,
        g_param_spec_boolean("upright", "Upright",
                             "The regions and the mask are drawn on the picture as a viewer sees "
                             "it, rather than on the stored frame",
                             TRUE, kAnyTime)}});
}

}  // namespace
}  // namespace cudaops

using GstCudaOpsRedact = GstCudaOpsPainter;
using GstCudaOpsRedactClass = GstCudaOpsPainterClass;
G_DEFINE_TYPE(GstCudaOpsRedact, gst_cuda_ops_redact, gst_cuda_ops_painter_get_type())

static void gst_cuda_ops_redact_class_init(GstCudaOpsRedactClass* klass) {
  using namespace cudaops;
  describe_element(klass, "cudaredact", "Hide regions", "Filter/Effect/Video/Hardware",
                   "Fills, pixelates or blurs boxes, polygons, detections and masks, on CUDA or "
                   "the CPU");
  add_painter_pads(klass, "mask", gst_cuda_ops_redact_mask_pad_get_type());
  gst_element_class_add_pad_template(
      GST_ELEMENT_CLASS(klass),
      gst_pad_template_new_with_gtype("detections", GST_PAD_SINK, GST_PAD_REQUEST,
                                      CapsRef(gst_caps_from_string("video/x-raw(ANY)")).get(),
                                      gst_cuda_ops_detections_pad_get_type()));
  install_redact_properties(klass);
}

static void gst_cuda_ops_redact_init(GstCudaOpsRedact* self) {
  self->parent.filter = new cudaops::Redact(GST_ELEMENT_CAST(self));
}
