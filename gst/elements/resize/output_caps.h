// What cudaresize and cudatonemap give, where downstream leaves them a choice.
#pragma once

#include "elements/resize/geometry.h"
#include "support/refs.h"

namespace cudaops::resize {

/// The same frames in any format and colour.
CapsRef with_any_colour(const GstCaps* caps);

/// Those in any size and either kind of memory too. `frames` is the most progressive frames that an
/// interlaced one becomes, or 0 if it stays. `caps` are of the pad with this direction.
CapsRef with_any_size(const GstCaps* caps, GstPadDirection direction, int frames);

/// One structure out of `possible`, which is what downstream takes, with all but its size fixed.
/// `keeps_light`: no exposure is applied. Without `keeps_hdr`, SDR is preferred. `doubles`: so is
/// twice the rate.
CapsRef choose_output(const GstCaps* input, const GstCaps* possible, bool keeps_light,
                      bool keeps_hdr, bool doubles);

/// The size that such a structure allows.
Size size_within(const GstStructure* output, const Cutout& cutout);

/// YUV with no colorimetry is read by its height, so another height may need the input's stated.
void state_implied_matrix(const GstCaps* input, GstCaps* output);

/// Sides are multiples of this.
Size unit_of(const Format& format, bool interlaced);

/// Why downstream's caps fit none of ours.
std::string clash(const GstCaps* ours, const GstCaps* theirs);

}  // namespace cudaops::resize
