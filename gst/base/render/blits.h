// From a step that blits to the kernel's work on each plane.
#pragma once

#include "base/render/cache.h"

namespace cudaops {

/// Adds the blits that write the `parts` of `dst`. `src` is valid within `readable`.
void add_blits(DeviceContext& device, Cache& cache, const Step& step, const Planes& src,
               const Rect& readable, const Planes& dst, std::span<const Rect> parts,
               std::vector<Blit>& blits);

/// Adds those that copy an area of a frame to its target.
void add_copies(const Target& target, const Rect& area, std::vector<Blit>& blits);

}  // namespace cudaops
