// cudatonemap: from any of SDR, PQ and HLG to any other, in one pass.
#include "base/converter.h"
#include "elements/elements.h"
#include "elements/tonemap/auto_exposure.h"
#include "elements/tonemap/output_caps.h"
#include "memory/colour_tables.h"

namespace cudaops::tonemap {
namespace {

struct Settings : AutoSettings {
  double source_peak;
  bool auto_exposure;
  bool dither;

  bool exposes() const { return exposure != 0 || auto_exposure; }
};

/// A new frame's padding byte has no old value to keep, so it is written as an opaque alpha.
Format with_padding_as_alpha(const Format& format) {
  const auto twin = std::ranges::find_if(known_formats(), [&](const NamedFormat& known) {
    return known.format.has_alpha && known.format.model == format.model &&
           known.format.sample == format.sample && known.format.components == format.components;
  });
  return twin != known_formats().end() ? twin->format : format;
}

class ToneMap final : public Converter {
 public:
  using Converter::Converter;

  static ToneMap& of(void* self) { return static_cast<ToneMap&>(Converter::of(self)); }
  static Guarded<Settings>& settings_of(GObject* self) { return of(self).settings_; }

  CapsRef counterpart(GstPadDirection /*direction*/, const GstCaps* caps) const override {
    return with_any_colour(caps);
  }

  CapsRef choose(const GstCaps* input, CapsRef possible) const override {
    return choose_output(input, possible.get(), caps_keep_light_ = keeps_light());
  }

  /// From any thread. The caps' light levels are true only without an exposure.
  void note_exposure() {
    if (keeps_light() != caps_keep_light_)
      gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM_CAST(element()));
  }

  void observe(GstEvent* event) override {
    Converter::observe(event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP && automatic_) automatic_->forget();
  }

 private:
  bool keeps_light() const {
    return !settings_.get().exposes() &&
           !gst_object_has_active_control_bindings(GST_OBJECT_CAST(element()));
  }

  void prepare(const VideoStream& from, const VideoStream& to) override {
    from_ = from;
    to_ = to.space;
    format_ = with_padding_as_alpha(to.shape.format);
    if (!automatic_) automatic_.emplace(device());
    CUDAOPS_DEBUG(element(), "giving ", take_string(gst_caps_to_string(output_caps())),
                  from.space.transfer == Transfer::kPq
                      ? text("; by its caps the source's peak is ", from.pq_peak, " cd/m2")
                      : "");
  }

  /// Automatic exposure carries on through a change of caps.
  void release_device() override {
    tables_ = {};
    automatic_.reset();
  }

  bool changes_nothing() override {
    const bool is_idle = from_.space == to_ && !settings_.get().exposes();
    if (is_idle) automatic_->forget();
    return is_idle;
  }

  void convert(Job& job, GstBuffer* input, const Image& src, const Image& dst) override {
    const Settings settings = settings_.get();
    const bool has_peak = settings.source_peak > 0;
    const ColourChange change{from_.space, to_, settings.white,
                              has_peak ? settings.source_peak : from_.pq_peak, has_peak};
    ConvertArgs args{.src = src,
                     .target = {dst, dst.planes},
                     .window = dst.bounds(),
                     .flattens = src.format.has_alpha && !dst.format.has_alpha,
                     .dithers = settings.dither};
    args.target.src.format = format_;
    if (settings.auto_exposure) {
      args.conversion = tables_.conversion(job.device(), change, kLeastStopsInAll, kExposureSteps);
      args.conversion.step = automatic_->adapt(job, src, from_.space, settings, time_of(input));
    } else {
      args.conversion = tables_.conversion(job.device(), change, settings.exposure);
      automatic_->forget();
    }
    job.run(&Backend::convert, args);
  }

  /// With no timestamp, only an end: its length.
  RunningSpan time_of(GstBuffer* frame) const {
    const GstClockTime duration = frame_duration(frame, from_.info);
    const RunningSpan span = running_span(segment(), GST_BUFFER_PTS(frame), duration);
    return span.start ? span : RunningSpan{std::nullopt, running_length(segment(), duration)};
  }

  Guarded<Settings> settings_;
  mutable std::atomic<bool> caps_keep_light_ = true;
  VideoStream from_{};
  ColourSpace to_;
  Format format_;
  ColourTables tables_;
  std::optional<AutoExposure> automatic_;
};

void note_exposure(GstElement* self) { ToneMap::of(self).note_exposure(); }

}  // namespace
}  // namespace cudaops::tonemap

using GstCudaOpsToneMap = GstCudaOpsConverter;
using GstCudaOpsToneMapClass = GstCudaOpsConverterClass;
G_DEFINE_TYPE(GstCudaOpsToneMap, gst_cuda_ops_tone_map, gst_cuda_ops_converter_get_type())

static void gst_cuda_ops_tone_map_class_init(GstCudaOpsToneMapClass* klass) {
  using namespace cudaops;
  using S = tonemap::Settings;
  using tonemap::kMostStops;
  describe_element(klass, "cudatonemap", "Convert between HDR and SDR",
                   "Filter/Converter/Video/Colorspace/Hardware",
                   "Turns PQ and HLG video into SDR, or any of the three into another, and exposes "
                   "it, on CUDA or the CPU");
  add_main_pads(klass, video_caps().get());
  install_properties<S, tonemap::ToneMap::settings_of>(
      klass,
      {{&S::white, g_param_spec_double("sdr-white", "SDR white",
                                       "The light that SDR's white stands for, in cd/m2", 50, 1000,
                                       203, kAnyTime)},
       {&S::source_peak,
        g_param_spec_double(
            "source-peak", "Source peak",
            "The brightest light of an HDR stream, in cd/m2; 0 goes by its caps, or else 1000", 0,
            kPqPeak, 0, kAnyTime)},
       {&S::exposure, g_param_spec_double("exposure", "Exposure",
                                          "Stops by which the light is raised before it is mapped",
                                          -kMostStops, kMostStops, 0, kControllable)},
       {&S::auto_exposure,
        g_param_spec_boolean(
            "auto-exposure", "Auto exposure",
            "Add the stops that bring the log-average light of what is not black to key times "
            "sdr-white",
            FALSE, kAnyTime)},
       {&S::key,
        g_param_spec_double("key", "Key", "The aim of auto-exposure, as a share of sdr-white",
                            0.001, 1, 0.18, kAnyTime)},
       {&S::most_stops, g_param_spec_double("max-auto-exposure", "Max auto exposure",
                                            "The most stops that auto-exposure adds or takes", 0,
                                            kMostStops, 4, kAnyTime)},
       {&S::adaptation_time,
        g_param_spec_uint64("adaptation-time", "Adaptation time",
                            "Nanoseconds in which auto-exposure goes 63% of the way to a new aim",
                            0, G_MAXUINT64, GST_SECOND, kAnyTime)},
       {&S::dither, g_param_spec_boolean(
                        "dither", "Dither",
                        "Add a fixed ordered pattern before rounding, against bands in gradients",
                        FALSE, kAnyTime)}});
}

static void gst_cuda_ops_tone_map_init(GstCudaOpsToneMap* self) {
  self->parent.filter = new cudaops::tonemap::ToneMap(GST_ELEMENT_CAST(self));
  for (const char* signal : {"notify::exposure", "notify::auto-exposure"})
    g_signal_connect(self, signal, G_CALLBACK(cudaops::tonemap::note_exposure), nullptr);
}
