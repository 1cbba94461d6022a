// The class of the `mask` pads, and the checks that such a mask hides what it was meant to.
#pragma once

#include "base/render/pass.h"
#include "base/side/side_pad.h"
#include "memory/device_context.h"

namespace cudaops {

GType mask_pad_type();

class MaskChecker {
 public:
  /// The part of the mask that holds its shape. `uses_alpha`: its alpha multiplies the frame's.
  /// Throws if that part is absent, or was not chosen and is in doubt.
  Channel channel_of(DeviceContext& device, const SourceFrame& mask, ChannelChoice choice,
                     bool uses_alpha);

  /// From the mask's stored frame to the main stream's. Throws if `upright` was left unset, and the
  /// mask seems to be drawn on the stored frame.
  static Orientation rotation_of(const SourceFrame& mask, const VideoStream& main,
                                 Orientation main_orientation, std::optional<bool> upright);

 private:
  std::shared_ptr<const VideoStream> opaque_stream_;  ///< The caps whose first frame was opaque.
};

}  // namespace cudaops
