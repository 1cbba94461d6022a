// Drawing random scenes, and holding what an element makes of them against the reference. On CUDA,
// the CPU must also give the very same bytes.
#pragma once

#include "elements/rig.h"
#include "reference/pixels.h"
#include "support/noise.h"

namespace test {

/// Enough for a scaled still to be kept, rather than scaled as it is drawn.
inline constexpr int kHeldRepeats = 4;

Where random_place(Random& random, const Picture& picture);
Picture random_main(Random& random);
/// A `plain` one is not scaled, and has no operator of its own.
reference::Layer random_layer(Random& random, const Picture& main, bool plain,
                              const std::string& format);
/// The formats that video mostly comes in, which have code of their own for scaling.
std::string video_format(Random& random);
/// A side of a source that is to be drawn at `drawn`: enlarged, shrunk, or shrunk steeply.
int source_side(Random& random, int drawn, int most);

std::string properties_of(const reference::Layer& layer);
/// As layer_0 and on.
void add_layers(Random& random, Rig& rig, const std::vector<reference::Layer>& layers);

/// set_up(rig, where) comes before the main frames, which are sent 1 + `repeats` times.
void check_scene(Random& random, const std::string& element, const Picture& main,
                 const reference::Expected& expected, int repeats,
                 const std::function<void(Rig&, Where)>& set_up);
void check_composite(Random& random, const Picture& main,
                     const std::vector<reference::Layer>& layers,
                     const reference::CompositeOptions& options, int repeats = 0);
void check_multiply(Random& random, const Picture& main, const Picture* mask,
                    const reference::MultiplyOptions& options, int repeats = 0);

}  // namespace test
