#include "elements/resize/output_caps.h"

#include "memory/video_caps.h"
#include "support/error.h"

namespace cudaops::resize {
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

struct Candidate {
  guint structure;
  bool is_cuda;
  bool stays_interlaced;
  bool has_other_rate;
  bool has_fixed_side;  ///< As a scaler on one branch of a tee lists first.
  std::string format;
  std::string colorimetry;  ///< Empty if it is open.
};

struct Input {
  bool is_cuda;
  std::string format;
  std::string colorimetry;
  bool keeps_hdr;
};

/// HDR that would become 8 bits bands, and no player expects it.
bool stays_hdr(const Candidate& choice, const Input& source) {
  return source.keeps_hdr && (choice.colorimetry.empty() || is_hdr(choice.colorimetry)) &&
         (choice.format == source.format || find_format(choice.format)->sample.depth > 8);
}

bool may_be(const GstStructure* structure, const char* field, const char* value) {
  const std::vector<std::string> choices = choices_of(structure, field);
  return choices.empty() || std::ranges::count(choices, value) != 0;
}

/// Less is better, and the first term matters most.
auto cost_of(const Candidate& choice, const Input& source) {
  const Format& from = *find_format(source.format);
  const Format& to = *find_format(choice.format);
  const bool from_hdr = is_hdr(source.colorimetry);
  const bool stays = stays_hdr(choice, source);
  const bool to_hdr = stays || is_hdr(choice.colorimetry);
  const int own_depth = from.sample.depth;
  const int depth = stays ? own_depth : to_hdr ? std::max(own_depth, 10) : from_hdr ? 8 : own_depth;
  const auto planes = [](const Format& format) {
    return std::array{format.components[0].plane, format.components[1].plane,
                      format.components[2].plane};
  };
  const auto order = [](const Format& format) {
    return format.components[1].offset / format.sample.bytes +
           4 * (format.components[0].offset / format.sample.bytes);
  };
  const std::string usual = from_hdr && !stays ? "bt709" : source.colorimetry;
  return std::tuple{choice.stays_interlaced,
                    choice.has_other_rate,
                    choice.is_cuda != source.is_cuda,
                    choice.has_fixed_side,
                    source.keeps_hdr && !stays,
                    to_hdr && !stays,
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

std::vector<Candidate> choices_in(const GstCaps* possible, const GValue* rate) {
  // A converter downstream lists what lies beyond it first, and then anything. It would only put
  // another name on SDR, so a wish for HDR there is a demand.
  const std::vector<std::string> first =
      choices_of(gst_caps_get_structure(possible, 0), "colorimetry");
  const bool wants_hdr = !first.empty() && std::ranges::all_of(first, is_hdr);
  std::vector<Candidate> choices;
  for (guint i = 0; i < gst_caps_get_size(possible); ++i) {
    const GstStructure* structure = gst_caps_get_structure(possible, i);
    std::vector<std::string> colorimetries = choices_of(structure, "colorimetry");
    if (colorimetries.empty()) colorimetries.emplace_back();
    const bool has_fixed_side = gst_structure_has_field_typed(structure, "width", G_TYPE_INT) ||
                                gst_structure_has_field_typed(structure, "height", G_TYPE_INT);
    const GValue* own_rate = gst_structure_get_value(structure, "framerate");
    const bool has_other_rate = rate != nullptr && own_rate != nullptr &&
                                gst_value_compare(rate, own_rate) != GST_VALUE_EQUAL;
    for (const std::string& colorimetry : colorimetries) {
      if (wants_hdr && !is_hdr(colorimetry)) continue;
      for (const std::string& format : choices_of(structure, "format")) {
        if (find_format(format) == nullptr) continue;
        choices.push_back({i, has_cuda_feature(possible, i),
                           !may_be(structure, "interlace-mode", "progressive"), has_other_rate,
                           has_fixed_side, format, colorimetry});
      }
    }
  }
  return choices;
}

/// BT.709 for HDR that is tone-mapped. All else keeps its own, as far as the new format allows.
std::string usual_colorimetry(const Input& source, Model to, bool stays) {
  const bool same_model = find_format(source.format)->model == to;
  const bool maps_tones = is_hdr(source.colorimetry) && !stays;
  if (!maps_tones && same_model) return source.colorimetry;
  GstVideoColorimetry made = parse_colorimetry(to != Model::kYuv ? "sRGB"
                                               : stays           ? "bt2020"
                                                                 : "bt709");
  if (to == Model::kGrey) made.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  const GstVideoColorimetry own = parse_colorimetry(source.colorimetry);
  if (stays) made.transfer = own.transfer;
  if (!maps_tones && own.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    made.primaries = own.primaries;
  return take_string(gst_video_colorimetry_to_string(&made));
}

/// A rate that is not one number is left open.
void scale_rate(GstStructure* structure, int times, int over) {
  int count = 0;
  int seconds = 0;
  if (times == over) return;
  if (gst_structure_get_fraction(structure, "framerate", &count, &seconds) &&
      gst_util_fraction_multiply(count, seconds, times, over, &count, &seconds)) {
    gst_structure_set(structure, "framerate", GST_TYPE_FRACTION, count, seconds, nullptr);
  } else {
    gst_structure_remove_field(structure, "framerate");
  }
}

/// What the other pad has while frames are deinterlaced; null if they cannot be.
StructurePtr across_deinterlacing(const GstStructure* own, GstPadDirection direction, int frames,
                                  int most_frames, bool is_fixed) {
  StructurePtr other(gst_structure_copy(own));
  gst_structure_remove_field(other.get(), "field-order");
  if (direction == GST_PAD_SRC) {
    if (!may_be(own, "interlace-mode", "progressive")) return nullptr;
    const StructurePtr modes(gst_structure_from_string("of,mode={interleaved,mixed}", nullptr));
    gst_structure_set_value(other.get(), "interlace-mode",
                            gst_structure_get_value(modes.get(), "mode"));
    scale_rate(other.get(), 1, frames);
    return other;
  }
  // A mixed stream may have no interlaced frame, and then keeps its rate.
  if ((frames < most_frames && !may_be(own, "interlace-mode", "mixed")) ||
      (is_fixed && !gst_structure_has_field(own, "interlace-mode")) ||
      (!may_be(own, "interlace-mode", "interleaved") && !may_be(own, "interlace-mode", "mixed")))
    return nullptr;
  gst_structure_set(other.get(), "interlace-mode", G_TYPE_STRING, "progressive", nullptr);
  scale_rate(other.get(), frames, 1);
  return other;
}

}  // namespace

CapsRef with_any_size(const GstCaps* caps, GstPadDirection direction, int frames) {
  CapsRef colours = with_any_colour(caps);
  if (gst_caps_is_any(caps)) return colours;
  CapsRef open(gst_caps_new_empty());
  for (const bool changes_memory : {false, true}) {
    for (guint i = 0; i < gst_caps_get_size(colours.get()); ++i) {
      GstStructure* own = gst_caps_get_structure(colours.get(), i);
      gst_structure_remove_fields(own, "width", "height", "pixel-aspect-ratio", nullptr);
      const GstCapsFeatures* features = gst_caps_get_features(colours.get(), i);
      const bool is_system =
          gst_caps_features_is_equal(features, GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY);
      if (changes_memory && !is_system && !has_cuda_feature(colours.get(), i)) continue;
      const auto add = [&](StructurePtr structure) {
        if (!structure) return;
        GstCapsFeatures* memory = !changes_memory ? gst_caps_features_copy(features)
                                  : is_system     ? gst_caps_features_from_string(kCudaFeature)
                                                  : nullptr;
        open.reset(gst_caps_merge_structure_full(open.release(), structure.release(), memory));
      };
      add(StructurePtr(gst_structure_copy(own)));
      for (int n = 1; n <= frames; ++n)
        add(across_deinterlacing(own, direction, n, frames, gst_caps_is_fixed(caps)));
    }
  }
  return open;
}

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

CapsRef choose_output(const GstCaps* input, const GstCaps* possible, bool keeps_light,
                      bool keeps_hdr, bool doubles) {
  const GstStructure* own = gst_caps_get_structure(input, 0);
  const auto words_of = [&](const char* field) -> std::string {
    const char* words = gst_structure_get_string(own, field);
    return words != nullptr ? words : "";
  };
  Input source{has_cuda_feature(input), words_of("format"), words_of("colorimetry"), keeps_hdr};
  const StructurePtr rated(gst_structure_copy(own));
  scale_rate(rated.get(), doubles ? 2 : 1, 1);
  const std::vector<Candidate> choices =
      choices_in(possible, gst_structure_get_value(rated.get(), "framerate"));
  if (choices.empty() || find_format(source.format) == nullptr)
    return CapsRef(gst_caps_new_empty());
  // Nor would such a converter map tones, so what lies beyond it must take HDR.
  source.keeps_hdr = keeps_hdr && is_hdr(source.colorimetry) &&
                     std::ranges::any_of(choices, [&](const Candidate& one) {
                       return one.structure == choices[0].structure && stays_hdr(one, source);
                     });
  Candidate best =
      std::ranges::min(choices, {}, [&](const Candidate& one) { return cost_of(one, source); });
  const Format& format = *find_format(best.format);
  if (best.colorimetry.empty())
    best.colorimetry = usual_colorimetry(source, format.model, stays_hdr(best, source));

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
  if (gst_structure_has_field(structure, "interlace-mode"))
    gst_structure_fixate_field_string(structure, "interlace-mode", "progressive");
  if (!gst_structure_has_field(structure, "pixel-aspect-ratio") &&
      gst_structure_has_field(own, "pixel-aspect-ratio"))
    gst_structure_set(structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, nullptr);
  if (gst_structure_has_field(structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", 1, 1);
  return output;
}

void state_implied_matrix(const GstCaps* input, GstCaps* output) {
  const auto is_hd = [](const GstCaps* caps) {
    int height = 0;
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
    return height > kTallestStandardDefinition;
  };
  GstStructure* made = gst_caps_get_structure(output, 0);
  if (gst_structure_has_field(made, "colorimetry") || is_hd(input) == is_hd(output) ||
      find_format(gst_structure_get_string(made, "format"))->model != Model::kYuv)
    return;
  // BT.601, but for its primaries, of which the height says nothing.
  gst_structure_set(made, "colorimetry", G_TYPE_STRING, is_hd(input) ? "bt709" : "2:4:16:0",
                    nullptr);
}

Size unit_of(const Format& format, bool interlaced) {
  const int even = format.chroma.x > 0 ? 2 : 1;
  return {1 << format.chroma.x, interlaced ? 2 << format.chroma.y : even};
}

Size size_within(const GstStructure* output, const Cutout& cutout) {
  const auto nearest = [&](const char* field) {
    return [=](int length) {
      const StructurePtr one(gst_structure_new_empty("one"));
      gst_structure_set_value(one.get(), field, gst_structure_get_value(output, field));
      gst_structure_fixate_field_nearest_int(one.get(), field, length);
      gst_structure_get_int(one.get(), field, &length);
      return length;
    };
  };
  int wide = 1;
  int high = 1;
  gst_structure_get_fraction(output, "pixel-aspect-ratio", &wide, &high);
  const Format& format = *find_format(gst_structure_get_string(output, "format"));
  return choose_size(cutout, wide > 0 ? 1.0 * wide / high : 1, unit_of(format, false),
                     nearest("width"), nearest("height"));
}

std::string clash(const GstCaps* ours, const GstCaps* theirs) {
  if (gst_caps_is_empty(theirs)) return "takes nothing";
  for (guint i = 0; i < gst_caps_get_size(theirs); ++i) {
    for (guint k = 0; k < gst_caps_get_size(ours); ++k) {
      if (!gst_caps_features_is_equal(gst_caps_get_features(ours, k),
                                      gst_caps_get_features(theirs, i)))
        continue;
      const GstStructure* own = gst_caps_get_structure(ours, k);
      for (int n = 0; n < gst_structure_n_fields(own); ++n) {
        const char* name = gst_structure_nth_field_name(own, n);
        const GValue* wanted = gst_structure_get_value(gst_caps_get_structure(theirs, i), name);
        const GValue* value = gst_structure_get_value(own, name);
        if (wanted == nullptr || gst_value_can_intersect(value, wanted) == FALSE ||
            gst_value_intersect(nullptr, value, wanted))
          continue;
        return text("wants ", name, "=", take_string(gst_value_serialize(wanted)),
                    ", and this element can give only ", take_string(gst_value_serialize(value)));
      }
    }
  }
  return "does not take raw video in a kind of memory that this element can give";
}

}  // namespace cudaops::resize
