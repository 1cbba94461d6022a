#include "memory/video_caps.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "memory/gpu_context.h"
#include "support/error.h"

namespace cudaops {
namespace {

/// Whether GStreamer's CUDA allocator takes a format. It aborts on others in 1.22.
bool cuda_memory_has_format(std::string_view name) {
  constexpr auto kNever = std::to_array<std::string_view>(
      {"xRGB", "xBGR", "RGBA64_LE", "RGBA64_BE", "A420", "AYUV", "A444_10LE", "A444_12LE", "NV16",
       "Y41B", "GRAY8", "GRAY16_LE", "GRAY16_BE"});
  constexpr auto kFrom124 = std::to_array<std::string_view>(
      {"P012_LE", "I420_12LE", "Y444_10LE", "Y444_12LE", "GBR_10LE", "GBR_12LE", "GBR_16LE"});
  if (std::ranges::count(kFrom124, name) != 0) return GST_CHECK_VERSION(1, 24, 0);
  if (name == "VUYA") return GST_CHECK_VERSION(1, 26, 0);
  if (name == "ARGB64") return GST_CHECK_VERSION(1, 28, 0);
  return std::ranges::count(kNever, name) == 0;
}

/// At odd heights the allocator leaves out a chroma row of NV21, and before 1.24.4 it misplaces
/// the V plane of planar 4:2:0.
bool cuda_memory_needs_even_height(std::string_view name) {
  return name == "NV21" ||
         (!GST_CHECK_VERSION(1, 24, 4) && (name.starts_with("I420") || name == "YV12"));
}

template <typename Filter>
std::string caps_text(const char* media, const char* heights, Filter includes) {
  std::string names;
  for (const NamedFormat& known : known_formats()) {
    const bool exists =
        gst_video_format_from_string(std::string(known.name).c_str()) != GST_VIDEO_FORMAT_UNKNOWN;
    if (exists && includes(known.name)) names.append(names.empty() ? "" : ",").append(known.name);
  }
  return text(media, ",format=(string){", names, "},width=(int)[1,max],height=(int)", heights,
              ",framerate=(fraction)[0/1,max];");
}

/// GStreamer takes YUV with no matrix for a mistake, and replaces all of its colorimetry. It also
/// guesses primaries by the height, which says nothing of them.
void restore_stated_colorimetry(const GstCaps* caps, GstVideoColorimetry& used) {
  const char* words = gst_structure_get_string(gst_caps_get_structure(caps, 0), "colorimetry");
  GstVideoColorimetry stated{};
  if (words == nullptr || !gst_video_colorimetry_from_string(&stated, words)) stated = {};
  if (stated.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) used.range = stated.range;
  if (stated.transfer != GST_VIDEO_TRANSFER_UNKNOWN) used.transfer = stated.transfer;
  used.primaries = stated.primaries;
}

/// Real files have zeros here, and peaks in the wrong unit.
std::optional<double> stated_peak(const GstCaps* caps) {
  constexpr double kLeastCredible = 100;
  constexpr double kMasteringUnit = 1e-4;
  GstVideoContentLightLevel content{};
  if (gst_video_content_light_level_from_caps(&content, caps) &&
      content.max_content_light_level >= kLeastCredible) {
    return content.max_content_light_level;
  }
  GstVideoMasteringDisplayInfo display{};
  const double peak = gst_video_mastering_display_info_from_caps(&display, caps)
                          ? display.max_display_mastering_luminance * kMasteringUnit
                          : 0;
  return peak >= kLeastCredible ? std::optional(peak) : std::nullopt;
}

}  // namespace

ColourSpace colour_space_of(const GstVideoColorimetry& colorimetry) {
  Transfer transfer = Transfer::kSdr;
  if (colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084) transfer = Transfer::kPq;
  if (colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67) transfer = Transfer::kHlg;
  const GstVideoColorPrimaries usual = transfer == Transfer::kSdr
                                           ? GST_VIDEO_COLOR_PRIMARIES_BT709
                                           : GST_VIDEO_COLOR_PRIMARIES_BT2020;
  const bool is_known = colorimetry.primaries > GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
                        colorimetry.primaries <= GST_VIDEO_COLOR_PRIMARIES_EBU3213;
  const GstVideoColorPrimariesInfo& xy =
      *gst_video_color_primaries_get_info(is_known ? colorimetry.primaries : usual);
  // GStreamer gives D65 a digit more than the ITU does.
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
  return {transfer,
          {{{xy.Rx, xy.Ry}, {xy.Gx, xy.Gy}, {xy.Bx, xy.By}, {rounded(xy.Wx), rounded(xy.Wy)}}}};
}

Colorimetry colorimetry_of(const GstVideoInfo& info) {
  const bool yuv = GST_VIDEO_INFO_IS_YUV(&info);
  const GstVideoColorRange range = info.colorimetry.range;
  Colorimetry colorimetry{yuv ? range == GST_VIDEO_COLOR_RANGE_0_255
                              : range != GST_VIDEO_COLOR_RANGE_16_235};
  LumaWeights& matrix = colorimetry.matrix;
  if (yuv &&
      !gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &matrix.red, &matrix.blue)) {
    // As GStreamer reads caps that have no colorimetry at all.
    gst_video_color_matrix_get_Kr_Kb(info.height > kTallestStandardDefinition
                                         ? GST_VIDEO_COLOR_MATRIX_BT709
                                         : GST_VIDEO_COLOR_MATRIX_BT601,
                                     &matrix.red, &matrix.blue);
  }
  return colorimetry;
}

bool has_cuda_feature(const GstCaps* caps, guint structure) {
  return gst_caps_features_contains(gst_caps_get_features(caps, structure), kCudaFeature);
}

CapsRef video_caps() {
  std::string caps;
  if (cuda_is_built_in()) {
    const std::string media = text("video/x-raw(", kCudaFeature, ")");
    caps += caps_text(media.c_str(), "[1,max]", [](std::string_view name) {
      return cuda_memory_has_format(name) && !cuda_memory_needs_even_height(name);
    });
    caps += caps_text(media.c_str(), "[2,2147483646,2]", [](std::string_view name) {
      return cuda_memory_has_format(name) && cuda_memory_needs_even_height(name);
    });
  }
  caps += caps_text("video/x-raw", "[1,max]", [](std::string_view) { return true; });
  CapsRef result(gst_caps_from_string(caps.c_str()));
  GST_MINI_OBJECT_FLAG_SET(result.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return result;
}

VideoStream parse_video_caps(const GstCaps* caps, const char* pad) {
  const auto refuse = [&](const auto&... why) {
    return Error(GST_CORE_ERROR_NEGOTIATION, "The video on pad ", pad, " ", why..., ".");
  };
  int width = 0;
  int height = 0;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
  if (width > kMaxSide || height > kMaxSide) {
    throw refuse("is ", width, "x", height, "; the limit is ", kMaxSide, " pixels a side");
  }

  VideoStream stream{};
  if (!gst_video_info_from_caps(&stream.info, caps)) throw refuse("has incomplete caps");
  const char* name = GST_VIDEO_INFO_NAME(&stream.info);
  const Format* format = find_format(name);
  if (format == nullptr) throw refuse("has the unsupported format ", name);
  if (stream.info.interlace_mode > GST_VIDEO_INTERLACE_MODE_MIXED) {
    throw refuse("has its fields apart; only whole frames are supported");
  }
  restore_stated_colorimetry(caps, stream.info.colorimetry);
  stream.space = colour_space_of(stream.info.colorimetry);
  stream.pq_peak = stated_peak(caps).value_or(stream.pq_peak);
  stream.shape = {.planes = {},
                  .width = width,
                  .height = height,
                  .format = *format,
                  .interlaced = GST_VIDEO_INFO_IS_INTERLACED(&stream.info),
                  .coding = make_coding(*format, colorimetry_of(stream.info))};
  return stream;
}

VideoStream parse_video_size(const GstCaps* caps, const char* pad) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  VideoStream stream{};
  gst_video_info_init(&stream.info);
  gst_structure_get_fraction(fields, "framerate", &stream.info.fps_n, &stream.info.fps_d);
  gst_structure_get_fraction(fields, "pixel-aspect-ratio", &stream.info.par_n, &stream.info.par_d);
  gst_structure_get_int(fields, "width", &stream.shape.width);
  gst_structure_get_int(fields, "height", &stream.shape.height);
  if (stream.shape.bounds().empty())
    throw Error(GST_CORE_ERROR_NEGOTIATION, "The video on pad ", pad, " states no size.");
  return stream;
}

VideoStream make_video_stream(GstVideoFormat format, int width, int height,
                              const Colorimetry& colorimetry) {
  VideoStream stream{};
  gst_video_info_set_format(&stream.info, format, width, height);
  stream.space = colour_space_of({});
  const Format& known = *find_format(GST_VIDEO_INFO_NAME(&stream.info));
  stream.shape = {{}, width, height, known, false, make_coding(known, colorimetry)};
  return stream;
}

bool cuda_memory_holds(const VideoStream& stream) {
  const std::string_view name = GST_VIDEO_INFO_NAME(&stream.info);
  return cuda_memory_has_format(name) &&
         (stream.shape.height % 2 == 0 || !cuda_memory_needs_even_height(name));
}

}  // namespace cudaops
