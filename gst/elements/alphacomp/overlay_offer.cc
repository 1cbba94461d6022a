#include "elements/alphacomp/overlay_offer.h"

#include "memory/video_caps.h"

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

}  // namespace

bool draws_overlays(DrawOverlays when, const GstCaps* caps, guint structure) {
  return when == DrawOverlays::kAuto ? has_cuda_feature(caps, structure)
                                     : when == DrawOverlays::kAlways;
}

CapsRef with_overlay_feature(GstCaps* caps, DrawOverlays when) {
  CapsRef offered(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (!draws_overlays(when, caps, i)) continue;
    const GstStructure* structure = gst_caps_get_structure(caps, i);
    const bool cuda = has_cuda_feature(caps, i);
    merge(offered, structure,
          gst_caps_features_new(cuda ? kCudaFeature : GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
                                kOverlayFeature, nullptr));
    // Elements differ in whether they name system memory beside it.
    if (!cuda) merge(offered, structure, gst_caps_features_new(kOverlayFeature, nullptr));
  }
  return offered;
}

CapsRef without_overlay_feature(GstCaps* caps, DrawOverlays when) {
  if (gst_caps_is_any(caps)) return CapsRef(gst_caps_ref(caps));
  CapsRef plain(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const GstCapsFeatures* features = gst_caps_get_features(caps, i);
    if (gst_caps_features_is_any(features) ||
        !gst_caps_features_contains(features, kOverlayFeature) || draws_overlays(when, caps, i)) {
      merge(plain, gst_caps_get_structure(caps, i), memory_of(caps, i));
    }
  }
  return plain;
}

bool offer_overlay_meta(GstQuery* query, DrawOverlays when) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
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
