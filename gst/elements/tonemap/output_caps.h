// What cudatonemap gives, where downstream leaves it a choice.
#pragma once

#include "support/refs.h"

namespace cudaops::tonemap {

/// The same frames in any format and colour.
CapsRef with_any_colour(const GstCaps* caps);

/// `possible` is what downstream takes of those. `keeps_light`: no exposure is applied.
CapsRef choose_output(const GstCaps* input, const GstCaps* possible, bool keeps_light);

}  // namespace cudaops::tonemap
