#include "elements/alphacomp/overlay_offer.h"

#include "memory/video_caps.h"
#include "support/error.h"

namespace cudaops::alphacomp {
namespace {

constexpr const char* kOverlayFeature = GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION;

void merge(CapsRef& into, const GstStructure* structure, GstCapsFeatures* owned_features) {
  into.reset(
      gst_caps_merge_structure_full(into.release(), gst_structure_copy(structure), owned_features));
}

GstCapsFeatures* memory_of(const GstCaps* caps, guint structure) {
  GstCapsFeatures* features = gst_caps_features_copy(gst_caps_get_features(caps, structure));
  if (!gst_caps_features_is_any(features)) gst_caps_features_remove(features, kOverlayFeature);
  return features;
}

bool has_overlay_feature(const GstCaps* caps, guint structure) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, structure);
  return !gst_caps_features_is_any(features) &&
         gst_caps_features_contains(features, kOverlayFeature);
}

/// Null unless the structure has one colorimetry, and that is PQ or HLG.
const char* hdr_colorimetry(const GstStructure* structure) {
  const char* name = gst_structure_get_string(structure, "colorimetry");
  GstVideoColorimetry colorimetry{};
  const bool is_hdr = name != nullptr && gst_video_colorimetry_from_string(&colorimetry, name) &&
                      colour_space_of(colorimetry).transfer != Transfer::kSdr;
  return is_hdr ? name : nullptr;
}

/// Caps cannot say "any HDR", and some elements ask what we take without naming their own caps.
/// They are told of the usual kinds. Video with no colorimetry matches any, hence the depth.
CapsRef usual_hdr() {
  std::string formats;
  for (const NamedFormat& known : known_formats()) {
    if (known.format.sample.depth > 8) formats += text(formats.empty() ? "" : ",", known.name);
  }
  return CapsRef(
      gst_caps_from_string(text("video/x-raw,format={", formats,
                                "},colorimetry=(string){bt2100-pq,bt2100-hlg,"
                                "1:6:14:7,1:6:15:7,1:1:14:7,1:1:15:7,2:6:14:11,2:6:15:11}")
                               .c_str()));
}

bool draws_any_colours(DrawOverlays when, const GstCaps* caps, guint structure) {
  return when == DrawOverlays::kAuto ? has_cuda_feature(caps, structure)
                                     : when == DrawOverlays::kAlways;
}

void offer(CapsRef& offered, const GstStructure* structure, bool cuda) {
  merge(offered, structure,
        gst_caps_features_new(cuda ? kCudaFeature : GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
                              kOverlayFeature, nullptr));
  // Elements differ in whether they name system memory beside it.
  if (!cuda) merge(offered, structure, gst_caps_features_new(kOverlayFeature, nullptr));
}

}  // namespace

bool draws_overlays(DrawOverlays when, const GstCaps* caps) {
  return draws_any_colours(when, caps, 0) ||
         (when == DrawOverlays::kAuto &&
          (has_overlay_feature(caps, 0) ||
           hdr_colorimetry(gst_caps_get_structure(caps, 0)) != nullptr));
}

CapsRef with_overlay_feature(GstCaps* caps, DrawOverlays when, const GstCaps* asked) {
  CapsRef offered(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (draws_any_colours(when, caps, i))
      offer(offered, gst_caps_get_structure(caps, i), has_cuda_feature(caps, i));
  }
  if (when != DrawOverlays::kAuto || gst_caps_is_any(caps)) return offered;

  const CapsRef hdr = usual_hdr();
  for (guint i = 0; asked != nullptr && i < gst_caps_get_size(asked); ++i) {
    if (const char* name = hdr_colorimetry(gst_caps_get_structure(asked, i))) {
      gst_caps_append_structure(
          hdr.get(), gst_structure_new("video/x-raw", "colorimetry", G_TYPE_STRING, name, nullptr));
    }
  }
  const CapsRef drawn(gst_caps_intersect_full(caps, hdr.get(), GST_CAPS_INTERSECT_FIRST));
  for (guint i = 0; i < gst_caps_get_size(drawn.get()); ++i)
    offer(offered, gst_caps_get_structure(drawn.get(), i), false);
  return offered;
}

CapsRef without_overlay_feature(GstCaps* caps, DrawOverlays when) {
  if (gst_caps_is_any(caps)) return CapsRef(gst_caps_ref(caps));
  const auto may_be_hdr = [](const GstStructure* structure) {
    return hdr_colorimetry(structure) != nullptr ||
           gst_structure_can_intersect(structure, gst_caps_get_structure(usual_hdr().get(), 0));
  };
  CapsRef plain(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const GstStructure* structure = gst_caps_get_structure(caps, i);
    if (!has_overlay_feature(caps, i) || draws_any_colours(when, caps, i) ||
        (when == DrawOverlays::kAuto && may_be_hdr(structure))) {
      merge(plain, structure, memory_of(caps, i));
    }
  }
  return plain;
}

bool offer_overlay_meta(GstQuery* query, DrawOverlays when) {
  GstCaps* caps = parsed(gst_query_parse_allocation, query);
  if (caps == nullptr || !draws_overlays(when, caps)) return false;
  // A sink's own offer would ask for text at the size of its window.
  const GType api = GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  guint index = 0;
  while (gst_query_find_allocation_meta(query, api, &index))
    gst_query_remove_nth_allocation_meta(query, index);
  gst_query_add_allocation_meta(query, api, nullptr);
  return true;
}

}  // namespace cudaops::alphacomp
