// cudatonemap and cudaresize: the classes and properties of Converter.
#include "elements/elements.h"
#include "elements/resize/converter.h"

namespace cudaops::resize {
namespace {

using S = Settings;

struct ToneMap final : Converter {
  explicit ToneMap(GstElement* element) : Converter(element, false) {}

  static void init_class(void* klass) {
    describe_element(
        klass, "cudatonemap", "Convert between HDR and SDR",
        "Filter/Converter/Video/Colorspace/Hardware",
        "Turns PQ and HLG video into SDR, or any of the three into another, and exposes "
        "it, on CUDA or the CPU");
    add_main_pads(klass, video_caps().get());
  }
};

struct Resize final : Converter {
  explicit Resize(GstElement* element) : Converter(element, true) {
    // Or a camera before a tee would be asked for the size of its smallest branch.
    gst_base_transform_set_prefer_passthrough(GST_BASE_TRANSFORM_CAST(element), FALSE);
  }

  static void init_class(void* klass) {
    describe_element(klass, "cudaresize", "Resize and convert",
                     "Filter/Converter/Video/Scaler/Colorspace/Deinterlace/Hardware",
                     "Scales, crops, pads, turns, deinterlaces, converts and tone-maps video, on "
                     "CUDA or the CPU");
    add_main_pads(klass, video_caps().get());
    register_source_meta();
    const GType deinterlace = register_enum(
        "GstCudaOpsDeinterlace",
        {{"auto", "Interlaced frames become progressive, unless downstream insists otherwise"},
         {"never", "Each field is scaled apart"}});
    const GType fields =
        register_enum("GstCudaOpsFields", {{"first", "A frame for each frame"},
                                           {"all", "A frame for each field, at twice the rate"}});
    constexpr const char* kCrop = "Stored pixels to cut off, after any crop meta";
    const auto add = properties_of(klass, &Resize::settings_);
    add.choice(&S::method, "method", "Method", "The filter that scales",
               register_enum("GstCudaOpsScaleMethod", kScaleFilters), ScaleMethod::kCatrom);
    add.choice(&S::policy, "sizing-policy", "Sizing policy",
               "How the picture goes into a frame of another shape", sizing_policy_type(),
               SizingPolicy::kFit);
    add.number(&S::border, "border-color", "Border color", "SDR 0xRRGGBB, opaque", 0, G_MAXUINT, 0);
    add.number(&S::crop_left, "crop-left", "Crop left", kCrop, 0, kMaxSide, 0, kControllable);
    add.number(&S::crop_right, "crop-right", "Crop right", kCrop, 0, kMaxSide, 0, kControllable);
    add.number(&S::crop_top, "crop-top", "Crop top", kCrop, 0, kMaxSide, 0, kControllable);
    add.number(&S::crop_bottom, "crop-bottom", "Crop bottom", kCrop, 0, kMaxSide, 0, kControllable);
    add.choice(&S::direction, "video-direction", "Video direction",
               "How to turn or mirror the picture; auto follows the image-orientation tag",
               GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO, kControllable);
    add.choice(&S::deinterlace, "deinterlace", "Deinterlace", "What becomes of interlaced frames",
               deinterlace);
    add.choice(&S::fields, "fields", "Fields", "Which fields become frames", fields);
  }
};

}  // namespace

GType Converter::type() {
  return register_class({"GstCudaOpsConverter", Filter::type(), init_class}, G_TYPE_FLAG_ABSTRACT);
}

void Converter::init_class(void* klass) {
  const auto add = properties_of(klass, &Converter::settings_);
  add.number(&S::white, "sdr-white", "SDR white", "The light that SDR's white stands for, in cd/m2",
             50, 1000, kGraphicsWhite);
  add.number(&S::source_peak, "source-peak", "Source peak",
             "The brightest light of an HDR stream, in cd/m2; 0 goes by its caps, or else 1000", 0,
             kPqPeak, 0);
  add.number(&S::exposure, "exposure", "Exposure",
             "Stops by which the light is raised before it is mapped", -kMostStops, kMostStops, 0,
             kControllable);
  add.flag(
      &S::auto_exposure, "auto-exposure", "Auto exposure",
      "Add the stops that bring the log-average light of what is not black to key times sdr-white",
      false);
  add.number(&S::key, "key", "Key", "The aim of auto-exposure, as a share of sdr-white", 0.001, 1,
             0.18);
  add.number(&S::most_stops, "max-auto-exposure", "Max auto exposure",
             "The most stops that auto-exposure adds or takes", 0, kMostStops, 4);
  add.number(&S::adaptation_time, "adaptation-time", "Adaptation time",
             "Nanoseconds in which auto-exposure goes 63% of the way to a new aim", 0, G_MAXUINT64,
             GST_SECOND);
  add.flag(&S::dither, "dither", "Dither",
           "Add a fixed ordered pattern before rounding, against bands in gradients", false);
}

}  // namespace cudaops::resize

GType cudaops::tone_map_type() {
  return Filter::type_for<resize::ToneMap>("GstCudaOpsToneMap", resize::Converter::type());
}

GType cudaops::resize_type() {
  return Filter::type_for<resize::Resize>("GstCudaOpsResize", resize::Converter::type(),
                                          GST_TYPE_VIDEO_DIRECTION);
}
