// How a Pass is to be drawn. The choice is made here alone, from shapes and sizes: no pixel is
// read, and no device is asked. So both back ends take the same route, and round alike.
#pragma once

#include <string>

#include "base/render/pass.h"

namespace cudaops {

struct Axes {
  Axis across;
  Axis down;
  Axis chroma_across;
  Axis chroma_down;

  bool operator==(const Axes&) const = default;
};

/// One kernel's work on what the step before has made, or on the source.
struct Step {
  enum class Kind {
    kRotate,
    kKey,        ///< To floats.
    kConvert,    ///< From one transfer function or set of primaries to another.
    kScale,      ///< To floats.
    kBlit,       ///< Scales or copies plane by plane.
    kComposite,  ///< Keys and scales as it draws.
  };

  Kind kind;
  Layer layer;   ///< How its input is read, and where that lies in the result; no planes or tables.
  Axes axes;     ///< If the layer is scaled, or blitted.
  Image result;  ///< Its shape; for a last step, the target or a part of it.
};

/// From an item's source to the target. What all steps but the last make is cached.
struct Route {
  const Item* item;
  std::vector<Step> steps;
  std::vector<Rect> parts;  ///< For a last step that blits: what it writes.
};

/// In the order in which it is carried out. It points into its Pass.
struct Plan {
  std::vector<Rect> copies;   ///< Parts of the frame that are blitted to the target as they are.
  std::vector<Route> direct;  ///< Each writes the target by itself. Blits share one launch.
  // One launch composites these.
  Target target;
  FrameAlpha alpha;
  std::vector<const Item*> overlays;
  std::vector<Route> layers;

  bool composites() const { return !overlays.empty() || !layers.empty() || alpha.converts(); }
};

/// The sources of the `held` items have been drawn at that size before, and likely will be again.
Plan plan(const Target& target, const Pass& pass, std::span<const Item* const> held = {});

/// For an item that another kind of kernel reads, as a mask is.
Route plan_layer(const Image& target, const Item& item, bool is_held);

/// Whether an overlay's pixels can be drawn as they are stored.
bool is_plain_overlay(const Item& item);

/// One line for each route.
std::string describe(const Plan& plan);
std::string describe(const Route& route);

}  // namespace cudaops
