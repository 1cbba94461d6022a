// A stamp is an opaque layer whose codes mean what the frame's do, as a camera's in a multiviewer.
// Each of its planes goes straight into the frame's, in half the time of compositing or less.
#pragma once

#include "base/render/plan.h"
#include "core/patch_args.h"

namespace cudaops {

/// Puts the stamps first, cut down to whole chroma samples, and returns their number. The layers
/// that follow are to be composited on the result. They include each part of a stamp that shares a
/// chroma sample with anything else, so that no pixel is rounded twice.
///
/// It goes by the plan alone, so that both back ends round alike.
std::size_t separate_stamps(const Image& frame, std::vector<PlannedLayer>& layers);

/// Adds the patches that write the part `area` of a prepared stamp to `dst`.
void add_patches(const PlannedLayer& stamp, const Rect& area, const Planes& dst,
                 std::vector<Patch>& patches);

/// Adds the patches for what shows of each prepared stamp and, out of place, of the frame.
void add_patches(const Target& target, std::span<const PlannedLayer> stamps,
                 std::vector<Patch>& patches);

}  // namespace cudaops
