// cudaalphacomp: layers on a main stream, all in one pass.
#include "base/video_filter.h"
#include "elements/alphacomp/overlay_source.h"
#include "elements/alphacomp/settings.h"
#include "elements/elements.h"

namespace cudaops::alphacomp {
namespace {

class AlphaComp final : public VideoFilter {
 public:
  using VideoFilter::VideoFilter;

  static void init_class(void* klass);

 private:
  CapsRef transform_caps(GstPadDirection direction, GstCaps* caps, GstCaps* filter) const override {
    const DrawOverlays when = settings_.get().draw_overlays;
    return direction == GST_PAD_SRC ? with_overlay_feature(caps, when, filter)
                                    : without_overlay_feature(caps, when);
  }

  gboolean propose_allocation(GstQuery* decided, GstQuery* query) override {
    const gboolean answered = VideoFilter::propose_allocation(decided, query);
    return offer_overlay_meta(query, settings_.get().draw_overlays) ? TRUE : answered;
  }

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
      const LayerSettings wanted = layer_settings_of(one.pad).get();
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

void AlphaComp::init_class(void* klass) {
  describe_element(
      klass, "cudaalphacomp", "Composite layers on video",
      "Filter/Editor/Video/Compositor/Hardware",
      "Lays stills, clips and live graphics on a main stream with Porter-Duff operators and blend "
      "modes, on CUDA or the CPU");
  const CapsRef sink_caps = with_overlay_feature(video_caps().get(), DrawOverlays::kAlways);
  GST_MINI_OBJECT_FLAG_SET(sink_caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  add_main_pads(klass, video_caps().get(), sink_caps.get());
  add_request_pad(klass, "layer_%u", layer_pad_type());

  const GType draw_overlays = register_enum(
      "GstCudaOpsDrawOverlays", {{"auto", "On CUDA memory and on HDR video"},
                                 {"always", "On SDR video in system memory too"},
                                 {"never", "Leave them to those elements, or to one downstream"}});
  const GType end_with = register_enum(
      "GstCudaOpsEndWith",
      {{"main", "When the main stream ends"},
       {"layers", "Or sooner, once every layer that is a clip has been shown to its end"}});
  const GType op = register_enum("GstCudaOpsOperator", operators::kAll);
  const GType mode =
      register_enum("GstCudaOpsAlphaMode", {{"auto", "As the property describes"},
                                            {"straight", "Colour is not multiplied by alpha"},
                                            {"premultiplied", "Colour is multiplied by alpha"}});
  const auto add = properties_of(klass, &AlphaComp::settings_);
  add.choice(&Settings::op, "operator", "Operator",
             "The operator of every layer that has none of its own", op);
  add.choice(
      &Settings::input_mode, "input-alpha-mode", "Input alpha mode",
      "How to read the main stream; auto is premultiplied under a -premul operator, else straight",
      mode);
  add.choice(&Settings::output_mode, "output-alpha-mode", "Output alpha mode",
             "How to write the result; auto is the input's mode, or premultiplied under the "
             "operator premul",
             mode);
  add.choice(&Settings::draw_overlays, "draw-overlays", "Draw overlays",
             "When to draw the text and subtitles of textoverlay and its like, which then attach "
             "them as metas",
             draw_overlays, {}, kWhileStopped);
  add.number(&Settings::graphics_white, "graphics-white", "Graphics white",
             "The light of SDR white on HDR video, in cd/m2", 50, 1000, kGraphicsWhite,
             kControllable);
  add.choice(&Settings::end_with, "end-with", "End with", "What ends the stream that goes out",
             end_with);
}

}  // namespace
}  // namespace cudaops::alphacomp

GType cudaops::alpha_comp_type() {
  return Filter::type_for<alphacomp::AlphaComp>("GstCudaOpsAlphaComp", VideoFilter::type());
}
