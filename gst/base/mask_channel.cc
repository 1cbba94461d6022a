#include "base/mask_channel.h"

#include "support/properties.h"

namespace cudaops {

GParamSpec* mask_channel_spec() {
  static const GType channel = register_enum(
      "GstCudaOpsMaskChannel", {{"color", "Its colour, from black to white"},
                                {"alpha", "Its alpha: opaque counts as white"},
                                {"inverse-alpha", "Its alpha: clear counts as white"}});
  return g_param_spec_enum("channel", "Channel", "Which part of the mask holds its shape", channel,
                           0, kAnyTime);
}

}  // namespace cudaops
