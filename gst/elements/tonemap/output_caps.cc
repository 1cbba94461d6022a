#include "elements/tonemap/output_caps.h"

#include "memory/video_caps.h"

namespace cudaops::tonemap {
namespace {

constexpr std::array kLightFields{"mastering-display-info", "content-light-level"};

/// Of a field that is a string or a list of them.
std::vector<std::string> choices_of(const GstStructure* structure, const char* field) {
  const GValue* value = gst_structure_get_value(structure, field);
  std::vector<std::string> choices;
  const auto add = [&](const GValue* one) {
    if (G_VALUE_HOLDS_STRING(one) && g_value_get_string(one) != nullptr)
      choices.emplace_back(g_value_get_string(one));
  };
  if (value == nullptr) return choices;
  add(value);
  for (guint i = 0; GST_VALUE_HOLDS_LIST(value) && i < gst_value_list_get_size(value); ++i)
    add(gst_value_list_get_value(value, i));
  return choices;
}

/// Nothing is known of one that is absent or malformed.
GstVideoColorimetry parse_colorimetry(const std::string& words) {
  GstVideoColorimetry colorimetry{};
  return !words.empty() && gst_video_colorimetry_from_string(&colorimetry, words.c_str())
             ? colorimetry
             : GstVideoColorimetry{};
}

bool is_hdr(const std::string& colorimetry) {
  return colour_space_of(parse_colorimetry(colorimetry)).transfer != Transfer::kSdr;
}

struct Choice {
  guint structure;
  std::string format;
  std::string colorimetry;  ///< Empty if it is open.
};

struct Source {
  std::string format;
  std::string colorimetry;
};

/// Less is better, and the first term matters most.
auto cost_of(const Choice& choice, const Source& source) {
  const Format& from = *find_format(source.format);
  const Format& to = *find_format(choice.format);
  const bool from_hdr = is_hdr(source.colorimetry);
  const bool to_hdr = is_hdr(choice.colorimetry);
  const int own_depth = from.sample.depth;
  const int depth = to_hdr ? std::max(own_depth, 10) : from_hdr ? 8 : own_depth;
  const auto planes = [](const Format& format) {
    return std::array{format.components[0].plane, format.components[1].plane,
                      format.components[2].plane};
  };
  const auto order = [](const Format& format) {
    return format.components[1].offset / format.sample.bytes +
           4 * (format.components[0].offset / format.sample.bytes);
  };
  const std::string usual = from_hdr ? "bt709" : source.colorimetry;
  return std::tuple{to_hdr,
                    to.model == Model::kGrey && from.model != Model::kGrey,
                    to.sample.depth < std::min(depth, 10),
                    from.has_alpha && !to.has_alpha,
                    to.model != from.model,
                    std::abs(to.chroma.x + to.chroma.y - from.chroma.x - from.chroma.y),
                    std::abs(to.sample.depth - depth),
                    to.has_alpha != from.has_alpha,
                    planes(to) != planes(from),
                    choice.format != source.format,
                    order(to) != order(from),
                    !choice.colorimetry.empty() && choice.colorimetry != usual,
                    choice.colorimetry != source.colorimetry};
}

std::vector<Choice> choices_in(const GstCaps* possible) {
  // A converter downstream lists what lies beyond it first, and then anything. It would only put
  // another name on SDR, so a wish for HDR there is a demand.
  const std::vector<std::string> first =
      choices_of(gst_caps_get_structure(possible, 0), "colorimetry");
  const bool wants_hdr = !first.empty() && std::ranges::all_of(first, is_hdr);
  std::vector<Choice> choices;
  for (guint i = 0; i < gst_caps_get_size(possible); ++i) {
    const GstStructure* structure = gst_caps_get_structure(possible, i);
    std::vector<std::string> colorimetries = choices_of(structure, "colorimetry");
    if (colorimetries.empty()) colorimetries.emplace_back();
    for (const std::string& colorimetry : colorimetries) {
      if (wants_hdr && !is_hdr(colorimetry)) continue;
      for (const std::string& format : choices_of(structure, "format")) {
        if (find_format(format) != nullptr) choices.push_back({i, format, colorimetry});
      }
    }
  }
  return choices;
}

/// BT.709 for HDR. SDR keeps its own, as far as the new format allows.
std::string usual_colorimetry(const Source& source, Model to) {
  const bool same_model = find_format(source.format)->model == to;
  const bool from_hdr = is_hdr(source.colorimetry);
  if (!from_hdr && same_model) return source.colorimetry;
  GstVideoColorimetry made = parse_colorimetry(to == Model::kYuv ? "bt709" : "sRGB");
  if (to == Model::kGrey) made.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  const GstVideoColorimetry own = parse_colorimetry(source.colorimetry);
  if (!from_hdr && own.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    made.primaries = own.primaries;
  return take_string(gst_video_colorimetry_to_string(&made));
}

}  // namespace

CapsRef with_any_colour(const GstCaps* caps) {
  if (gst_caps_is_any(caps)) return CapsRef(gst_caps_new_any());
  CapsRef open(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    GstStructure* structure = gst_structure_copy(gst_caps_get_structure(caps, i));
    gst_structure_remove_fields(structure, "format", "colorimetry", "chroma-site", kLightFields[0],
                                kLightFields[1], nullptr);
    open.reset(gst_caps_merge_structure_full(
        open.release(), structure, gst_caps_features_copy(gst_caps_get_features(caps, i))));
  }
  return open;
}

CapsRef choose_output(const GstCaps* input, const GstCaps* possible, bool keeps_light) {
  const GstStructure* own = gst_caps_get_structure(input, 0);
  const auto words_of = [&](const char* field) -> std::string {
    const char* words = gst_structure_get_string(own, field);
    return words != nullptr ? words : "";
  };
  const Source source{words_of("format"), words_of("colorimetry")};
  const std::vector<Choice> choices = choices_in(possible);
  if (choices.empty() || find_format(source.format) == nullptr)
    return CapsRef(gst_caps_new_empty());
  Choice best =
      std::ranges::min(choices, {}, [&](const Choice& one) { return cost_of(one, source); });
  const Format& format = *find_format(best.format);
  if (best.colorimetry.empty()) best.colorimetry = usual_colorimetry(source, format.model);

  CapsRef output(gst_caps_copy_nth(possible, best.structure));
  GstStructure* structure = gst_caps_get_structure(output.get(), 0);
  gst_structure_set(structure, "format", G_TYPE_STRING, best.format.c_str(), nullptr);
  if (!best.colorimetry.empty())
    gst_structure_set(structure, "colorimetry", G_TYPE_STRING, best.colorimetry.c_str(), nullptr);
  const auto keep = [&](const char* field) {
    if (!gst_structure_has_field(own, field)) return;
    if (!gst_structure_has_field(structure, field))
      gst_structure_set_value(structure, field, gst_structure_get_value(own, field));
    if (!words_of(field).empty())
      gst_structure_fixate_field_string(structure, field, words_of(field).c_str());
  };
  if (format.chroma == find_format(source.format)->chroma) keep("chroma-site");
  if (keeps_light && colour_space_of(parse_colorimetry(best.colorimetry)) ==
                         colour_space_of(parse_colorimetry(source.colorimetry)))
    std::ranges::for_each(kLightFields, keep);
  return CapsRef(gst_caps_fixate(output.release()));
}

}  // namespace cudaops::tonemap
