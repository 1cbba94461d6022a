// cudaalphacomp: layers on a main stream, all in one pass.
#include "base/video_filter.h"
#include "elements/alphacomp/layer_pad.h"
#include "elements/alphacomp/overlay_source.h"
#include "elements/elements.h"

namespace cudaops::alphacomp {
namespace {

class AlphaComp final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

  static Guarded<Settings>& settings_of(GObject* self) {
    return static_cast<AlphaComp&>(of(self)).settings_;
  }

 private:
  void configure(GstCaps* caps) override {
    VideoFilter::configure(caps);
    const bool draws = draws_overlays(settings_.get().draw_overlays, caps);
    CUDAOPS_DEBUG(element(), draws ? "drawing overlay metas" : "passing overlay metas on");
    overlays_.configure(draws);
  }

  BufferRef process(BufferRef buffer) override {
    return overlays_.strip(VideoFilter::process(std::move(buffer)));
  }

  bool ends_with_clips() const override { return settings_.get().end_with == EndWith::kLayers; }

  Drawing prepare(const MainFrame& frame, std::span<const SideFrame> shown) override {
    const Settings settings = settings_.get();
    Pass pass{.alpha = frame_alpha(settings, frame.video.shape.format)};
    overlays_.add_to(pass, frame, settings.graphics_white);
    std::vector<std::tuple<unsigned, unsigned, const SideFrame*, LayerSettings>> stack;
    stack.reserve(shown.size());
    pass.items.reserve(pass.items.size() + shown.size());
    for (const SideFrame& one : shown) {
      const LayerSettings wanted = layer_settings_of(G_OBJECT(one.pad)).get();
      stack.emplace_back(wanted.zorder, pad_number(GST_PAD_NAME(one.pad)).value_or(0), &one,
                         wanted);
    }
    std::ranges::sort(stack, {}, [](const auto& layer) {
      return std::tie(std::get<0>(layer), std::get<1>(layer), std::get<2>(layer));
    });
    for (const auto& [zorder, number, one, wanted] : stack) {
      try {
        if (auto item = item_of(settings, wanted, *one, frame))
          pass.items.push_back(std::move(*item));
      } catch (const Error& fault) {
        side_pads().hide_faulty(one->pad, fault);
      }
    }
    return drawing_of(std::move(pass), frame);
  }

  OverlaySource overlays_{element()};
  Guarded<Settings> settings_;
};

}  // namespace
}  // namespace cudaops::alphacomp

using GstCudaOpsAlphaComp = GstCudaOpsVideoFilter;
using GstCudaOpsAlphaCompClass = GstCudaOpsVideoFilterClass;
G_DEFINE_TYPE(GstCudaOpsAlphaComp, gst_cuda_ops_alpha_comp, gst_cuda_ops_video_filter_get_type())

namespace cudaops::alphacomp {
namespace {

DrawOverlays draw_overlays_of(GstBaseTransform* self) {
  return AlphaComp::settings_of(G_OBJECT(self)).get().draw_overlays;
}

void offer_to_draw_overlays(GstBaseTransformClass* klass) {
  klass->transform_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* own,
                             GstCaps* filter) {
    const DrawOverlays when = draw_overlays_of(self);
    CapsRef other = direction == GST_PAD_SRC ? with_overlay_feature(own, when, filter)
                                             : without_overlay_feature(own, when);
    return filter != nullptr
               ? gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST)
               : other.release();
  };
  klass->propose_allocation = [](GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
    const gboolean answered = GST_BASE_TRANSFORM_CLASS(gst_cuda_ops_alpha_comp_parent_class)
                                  ->propose_allocation(self, decided, query);
    return offer_overlay_meta(query, draw_overlays_of(self)) ? TRUE : answered;
  };
}

}  // namespace
}  // namespace cudaops::alphacomp

static void gst_cuda_ops_alpha_comp_class_init(GstCudaOpsAlphaCompClass* klass) {
  using namespace cudaops;
  using namespace cudaops::alphacomp;
  describe_element(
      klass, "cudaalphacomp", "Composite layers on video",
      "Filter/Editor/Video/Compositor/Hardware",
      "Lays stills, clips and live graphics on a main stream with Porter-Duff operators and blend "
      "modes, on CUDA or the CPU");
  const CapsRef sink_caps = with_overlay_feature(video_caps().get(), DrawOverlays::kAlways);
  GST_MINI_OBJECT_FLAG_SET(sink_caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  add_video_filter_pads(klass, "layer_%u", gst_cuda_ops_layer_pad_get_type(), sink_caps.get());
  offer_to_draw_overlays(klass);

  const GType draw_overlays = register_enum(
      "GstCudaOpsDrawOverlays", {{"auto", "On CUDA memory and on HDR video"},
                                 {"always", "On SDR video in system memory too"},
                                 {"never", "Leave them to those elements, or to one downstream"}});
  const GType end_with = register_enum(
      "GstCudaOpsEndWith",
      {{"main", "When the main stream ends"},
       {"layers", "Or sooner, once every layer that is a clip has been shown to its end"}});
  const GType op = register_enum("GstCudaOpsOperator", operator_choices());
  const GType mode =
      register_enum("GstCudaOpsAlphaMode", {{"auto", "As the property describes"},
                                            {"straight", "Colour is not multiplied by alpha"},
                                            {"premultiplied", "Colour is multiplied by alpha"}});
  install_properties<Settings, AlphaComp::settings_of>(
      klass,
      {{&Settings::op,
        g_param_spec_enum("operator", "Operator",
                          "The operator of every layer that has none of its own", op, 0, kAnyTime)},
       {&Settings::input_mode,
        g_param_spec_enum("input-alpha-mode", "Input alpha mode",
                          "How to read the main stream; auto is premultiplied under a -premul "
                          "operator, else straight",
                          mode, 0, kAnyTime)},
       {&Settings::output_mode,
        g_param_spec_enum("output-alpha-mode", "Output alpha mode",
                          "How to write the result; auto is the input's mode, or premultiplied "
                          "under the operator premul",
                          mode, 0, kAnyTime)},
       {&Settings::draw_overlays,
        g_param_spec_enum("draw-overlays", "Draw overlays",
                          "When to draw the text and subtitles of textoverlay and its like, which "
                          "then attach them as metas",
                          draw_overlays, 0, kWhileStopped)},
       {&Settings::graphics_white,
        g_param_spec_double("graphics-white", "Graphics white",
                            "The light of SDR white on HDR video, in cd/m2", 50, 1000, 203,
                            kControllable)},
       {&Settings::end_with,
        g_param_spec_enum("end-with", "End with", "What ends the stream that goes out", end_with, 0,
                          kAnyTime)}});
}

static void gst_cuda_ops_alpha_comp_init(GstCudaOpsAlphaComp* self) {
  self->filter = new cudaops::alphacomp::AlphaComp(GST_ELEMENT_CAST(self));
}
