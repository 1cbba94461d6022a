// Where the frames of a detections pad lie on the main ones, by all that tells.
#pragma once

#include <gst/base/gstbasetransform.h>

#include "elements/redact/fit.h"

namespace cudaops {

class ReportFitter {
 public:
  /// Throws if that is not known.
  Fitting fitting(GstElement* element, GstPad* pad, const SideSettings& settings,
                  const SourceFrame& seen, const TaggedFrame& main) {
    const bool upright = settings.upright.value_or(true);
    GstPad* main_pad = GST_BASE_TRANSFORM_SINK_PAD(element);
    if (const std::optional<Fitting> by_meta =
            resizings_.fitting(pad, {seen.buffer.get(), *seen.stream, seen.orientation}, main_pad,
                               main, settings.fit, upright))
      return *by_meta;
    const Orientation rotation =
        upright ? fixed_rotations_.apply(seen.orientation.then(main.orientation.inverse()),
                                         {seen.orientation, main.orientation}, pad, main_pad)
                : Orientation{};
    return fitting_of(pad, *seen.stream, rotation, main.stream, settings.fit);
  }

  /// For a main frame that may have no report of its own.
  void check(Orientation main_tag) const { fixed_rotations_.check(main_tag); }

 private:
  Resizings resizings_;
  FixedRotations fixed_rotations_;
};

}  // namespace cudaops
