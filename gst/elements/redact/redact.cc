// cudaredact: hides fixed regions, detections and what a mask marks. When in doubt, it hides
// more.
#include "base/video_filter.h"
#include "elements/elements.h"
#include "elements/redact/block_size.h"
#include "elements/redact/held_input.h"
#include "elements/redact/pads.h"
#include "elements/redact/redactor.h"

namespace cudaops {
namespace {

class Redact final : public VideoFilter {
 public:
  explicit Redact(GstElement* element) : VideoFilter(element) {
    for (const char* signal :
         {"notify::look-ahead", "notify::require-source", "pad-added", "pad-removed"})
      g_signal_connect(element, signal, G_CALLBACK(announce_latency), nullptr);
  }

  static void init_class(void* klass);

 private:
  /// What lasts from the element's start to its stop.
  struct Run {
    MaskChecker mask_checker;
    Fitter fitter;
    BlockSize block_size;
    std::optional<std::shared_ptr<const Regions>> warned_of_regions;
    bool has_had_frame = false;
    bool has_had_regions = false;
    bool warned_of_limit = false;
  };

  GstFlowReturn chain(GstBuffer* buffer) override {
    return flow_of([&] { return input_.receive(BufferRef(buffer)); });
  }

  GstFlowReturn sink_event(GstEvent* event) override {
    return flow_of([&] { return input_.receive(EventRef(event)); });
  }

  gboolean query(GstPadDirection direction, GstQuery* query) override {
    const bool is_in_stream = GST_QUERY_IS_SERIALIZED(query) && direction == GST_PAD_SINK;
    if (is_in_stream && gst_pad_is_active(sink_pad()) && !input_.admits(query)) return FALSE;
    return VideoFilter::query(direction, query);
  }

  GstFlowReturn submit_input_buffer(gboolean is_discont, GstBuffer* buffer) override {
    if (!input_.holds_caps()) return VideoFilter::submit_input_buffer(is_discont, buffer);
    // The base class may negotiate anew, with the caps of the pad rather than those of this frame.
    queued_buffer() = buffer;
    return GST_FLOW_OK;
  }

  guint held_inputs() override {
    const CapsRef caps(gst_pad_get_current_caps(sink_pad()));
    GstVideoInfo info;
    const bool has_caps = caps && gst_video_info_from_caps(&info, caps.get());
    return VideoFilter::held_inputs() + (has_caps ? input_.most_frames(info) : 0);
  }

  void stop() override {
    input_.reset();
    run_ = {};
    VideoFilter::stop();
  }

  bool misses_released_pads() const override { return true; }
  Time look_ahead() override { return input_.look_ahead(); }
  Selection vouch() override { return input_.findings().vouching; }

  void unconfigure() override {
    redactor_.reset();
    VideoFilter::unconfigure();
  }

  BufferRef process(BufferRef buffer) override {
    if (!run_.has_had_frame && !is_empty_gap(buffer.get())) check_sources();
    return VideoFilter::process(std::move(buffer));
  }

  void check_sources() {
    const RedactSettings& now = input_.settings();
    if (now.regions && !now.regions->fault().empty())
      throw Error(GST_LIBRARY_ERROR_SETTINGS, now.regions->fault());
    if (now.require_source && !now.regions && side_pads().pads().all().empty()) {
      throw Error(GST_LIBRARY_ERROR_SETTINGS,
                  "Nothing says what to hide. Set regions, or link the mask or detections pad. For "
                  "boxes that come as metas on the video's own frames, set require-source=false.");
    }
    run_.has_had_frame = true;
  }

  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> shown) override {
    const RedactSettings& now = input_.settings();
    const DetectionRecord::Findings& findings = input_.findings();
    const Image& main = frame.video.shape;
    Redaction redaction{now.style, now.colour, 0, now.mask_threshold.value_or(now.invert ? 0.5 : 0),
                        now.invert};
    double widest = std::min(main.width, main.height);
    const bool is_sure = has_sound_regions(now) && is_within_limits(now, findings);
    if (is_sure) {
      if (!shown.empty()) redaction.mask = mask_of(shown[0], frame);
      const Orientation rotation =
          now.upright.value_or(true) ? frame.orientation.inverse() : Orientation{};
      const Covering& fixed =
          covering_.get({now.regions, main.bounds(), rotation, now.partly()}, [&] {
            return now.regions
                       ? cover(*now.regions, main.width, main.height, rotation, now.partly())
                       : Covering();
          });
      redaction.shapes = fixed.shapes;
      redaction.boxes = boxes_of(findings.areas, kMaxBoxes - fixed.boxes.size(), now, main);
      redaction.boxes.insert(redaction.boxes.end(), fixed.boxes.begin(), fixed.boxes.end());
      widest = now.invert
                   ? 0
                   : std::min(std::max(fixed.widest, findings.widest * main.height), 2 * widest);
    }
    redaction.block = run_.block_size.next(now.block_size, widest, main, findings.time);
    const bool has_none = redaction.boxes.empty() && !redaction.shapes && !redaction.mask;
    if (!is_sure || (redaction.inverts && has_none) || redaction.boxes.size() > kMaxBoxes) {
      redaction = {redaction.style, redaction.colour,        redaction.block, 0,
                   false,           {Box::of(main.bounds())}};
    }
    if (!redactor_) redactor_.emplace();
    std::vector<Rect> damage = damage_of(redaction, main);
    return {std::move(damage),
            [this, &frame, redaction = std::move(redaction)](Job& job, const Target& target) {
              redactor_->redact(job, target, frame.video, redaction);
            }};
  }

  static std::vector<Box> boxes_of(std::span<const Area> areas, std::size_t room,
                                   const RedactSettings& now, const Image& main) {
    std::vector<Box> boxes;
    boxes.reserve(areas.size());
    for (const Area& area : areas) {
      add_box({area.left * main.width, area.top * main.height},
              {area.right * main.width, area.bottom * main.height}, main.width, main.height,
              now.partly(), boxes);
    }
    if (boxes.size() > room && room > 0 && !now.invert)
      merge_boxes(boxes, room, main.width, main.height);
    return boxes;
  }

  bool has_sound_regions(const RedactSettings& now) {
    run_.has_had_regions = run_.has_had_regions || now.regions;
    if (now.regions ? now.regions->fault().empty() : !run_.has_had_regions) return true;
    if (std::exchange(run_.warned_of_regions, now.regions) != now.regions) {
      post_warning(element(),
                   now.regions ? now.regions->fault()
                               : "The regions property has been unset; for none, write <>.",
                   " Whole frames are hidden until that is mended.");
    }
    return false;
  }

  bool is_within_limits(const RedactSettings& now, const DetectionRecord::Findings& findings) {
    if (!findings.is_too_many && (!now.regions || (now.regions->outlines().size() <= kMaxBoxes &&
                                                   now.regions->polygon_corners() <= kMaxCorners)))
      return true;
    if (!std::exchange(run_.warned_of_limit, true)) {
      post_warning(element(), "Hiding the whole frame while there are more than ", kMaxBoxes,
                   " regions, or detections in a report, or more than ", kMaxCorners, " corners.");
    }
    return false;
  }

  Item mask_of(const SideFrame& mask, const MainFrame& frame) {
    const SideSettings wanted = input_of(mask.pad).settings().get();
    const Image& main = frame.video.shape;
    std::optional<bool> upright = wanted.upright ? wanted.upright : input_.settings().upright;
    // No one has drawn a mask that is made of the video itself.
    if (!upright && input_of(mask.pad).branch().is_shared()) upright = true;
    const Fitting fitting = run_.fitter.fit(mask.pad, *mask.frame, frame, wanted.fit, upright, [&] {
      return !mask.is_moving || side_pads().proves_still(mask.pad);
    });
    // A border marks nothing, and may lie over what a crop has left out.
    const FrameShape own = frame_shape_of(*mask.frame->stream);
    Rect crop = pixels_within(fitting.picture, own);
    // Luma is found from the start of its group of samples.
    if (mask.frame->stream->shape.format.is_packed_422()) crop.left &= ~1;
    const Area area = fitting.apply(own.fractions(crop));
    // The kernels multiply sizes as ints.
    constexpr int kLargest = 4 * kMaxSide;
    if (area.width() * main.width > kLargest || area.height() * main.height > kLargest) {
      throw Error(GST_STREAM_ERROR_FORMAT, "With its borders the mask would be over ", kLargest,
                  " pixels a side.");
    }
    Rect whole = in_pixels(area, main.width, main.height);
    whole.right = std::max(whole.right, whole.left + 1);
    whole.bottom = std::max(whole.bottom, whole.top + 1);
    const Channel channel =
        run_.mask_checker.channel_of(device(), *mask.frame, wanted.channel, false);
    return {mask_source(mask.frame, channel, fitting.rotation, crop), whole};
  }

  Guarded<RedactSettings> settings_;
  HeldInput input_{*this, side_pads(), settings_};
  Run run_;
  std::optional<Redactor> redactor_;
  Memo<std::tuple<std::shared_ptr<const Regions>, Rect, Orientation, Partly>, Covering> covering_;
};

void Redact::init_class(void* klass) {
  describe_element(klass, "cudaredact", "Hide regions", "Filter/Effect/Video/Hardware",
                   "Fills, pixelates or blurs boxes, polygons, detections and masks, on CUDA or "
                   "the CPU");
  add_main_pads(klass, video_caps().get());
  add_request_pad(klass, "mask", redact_mask_pad_type());
  add_detections_pad(klass, detections_pad_type());

  const GType style =
      register_enum("GstCudaOpsRedactStyle", {{"fill", "One colour, which cannot be undone"},
                                              {"pixelate", "The mean of each block"},
                                              {"blur", "The means of the blocks, smoothed"}});
  using S = RedactSettings;
  const auto add = properties_of(klass, &Redact::settings_);
  const auto set_regions = [](S& settings, const GValue* value) {
    const char* words = g_value_get_string(value);
    settings.regions = words != nullptr ? std::make_shared<Regions>(words) : nullptr;
  };
  const auto get_regions = [](const S& settings, GValue* value) {
    g_value_set_string(value, settings.regions ? settings.regions->text().c_str() : nullptr);
  };
  add.custom(
      g_param_spec_string(
          "regions", "Regions",
          "Boxes <x,y,width,height> and polygons <x,y,x,y,x,y,...> in fractions of the picture, as "
          "in <<0,0,0.25,0.5>,<0.5,0.5,1,0.5,1,1>>, or the same with JSON's brackets",
          nullptr, kAnyTime),
      set_regions, get_regions, /*starts_unset=*/true);
  add.flag(&S::require_source, "require-source", "Require source",
           "It is an error if regions is unset and there is no request pad. False is for boxes "
           "that come as metas on the video's own frames",
           true);
  add.choice(&S::style, "style", "Style", "What hidden parts become", style);
  add.number(&S::colour, "color", "Color", "For style=fill: SDR 0xRRGGBB, opaque", 0, G_MAXUINT, 0);
  add.number(&S::block_size, "block-size", "Block size",
             "Pixels, rounded up to a multiple of 4; 0 is a sixteenth of the frame's shorter side, "
             "doubled until at most 5 blocks span each region's",
             0, kMaxSide, 0);
  add.text(&S::labels, "labels", "Labels",
           "The kinds of detection to hide, separated by commas or semicolons, in any letter case; "
           "all by default");
  add.number(&S::min_confidence, "min-confidence", "Least confidence",
             "Detections below this are ignored; one that states none is hidden", 0, 1, 0);
  add.number(&S::margin, "margin", "Margin",
             "Each side of a detection moves out by this share of its width or height", 0, 100,
             0.15);
  add.number(&S::hold, "hold", "Hold",
             "Nanoseconds for which a detection stays hidden after its frame", 0, kLatestTime,
             500 * GST_MSECOND);
  add.number(&S::look_ahead, "look-ahead", "Look ahead",
             "Nanoseconds for which frames are kept, so that a detection hides those before it "
             "too. Only with a detections pad, or require-source=false",
             0, 10 * GST_SECOND, 250 * GST_MSECOND);
  add.number(&S::mask_threshold, "mask-threshold", "Mask threshold",
             "Hide where the mask is above this; black is 0 and white is 1. With invert it is 0.5 "
             "unless it is set",
             0, 1, 0);
  add.flag(&S::invert, "invert", "Invert", "Hide everything but the regions", false);
  add.flag(&S::upright, "upright", "Upright",
           "The regions and the mask are drawn on the picture as a viewer sees it, rather than on "
           "the stored frame",
           true);
}

}  // namespace

GType redact_type() { return Filter::type_for<Redact>("GstCudaOpsRedact", VideoFilter::type()); }

}  // namespace cudaops
