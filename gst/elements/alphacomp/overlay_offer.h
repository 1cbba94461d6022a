// Telling the elements upstream that they may attach their overlays instead of drawing them.
#pragma once

#include "support/refs.h"

namespace cudaops::alphacomp {

enum class DrawOverlays { kAuto, kAlways, kNever };

/// Whether overlays are drawn on the frames of these fixed caps.
bool draws_overlays(DrawOverlays when, const GstCaps* caps);

/// What may come in if `caps` go out: those, and then the same with the overlay feature.
/// `asked` is the query's filter.
CapsRef with_overlay_feature(GstCaps* caps, DrawOverlays when, const GstCaps* asked = nullptr);

/// What goes out if `caps` come in.
CapsRef without_overlay_feature(GstCaps* caps, DrawOverlays when);

/// Adds the meta to an allocation query. Returns whether it has.
bool offer_overlay_meta(GstQuery* query, DrawOverlays when);

}  // namespace cudaops::alphacomp
