// Walks along the links of a pipeline, through bins too.
#pragma once

#include <vector>

#include "support/refs.h"

namespace cudaops {

using Pads = std::vector<ObjectRef<GstPad>>;

/// Says of a pad whether a walk goes on beyond it.
using Passable = bool (*)(GstPad* pad);

/// `sink_pad`, then the sink pads that data passes on its way there, nearest first.
Pads pads_feeding(GstPad* sink_pad, Passable passable = nullptr);

/// The sink pads that data reaches from `pad`, which may be of either direction, nearest first.
Pads pads_fed_by(GstPad* pad, Passable passable = nullptr);

/// The pads on the other side of a pad's element that data passes between.
Pads pads_across(GstPad* pad);

bool holds(const Pads& pads, const GstPad* pad);

/// The element that has this pad, if it is of the type with this name; else null.
ObjectRef<GstElement> owner_of_type(GstPad* pad, const char* type_name);

}  // namespace cudaops
