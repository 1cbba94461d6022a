// The pad class of cudaalphacomp's layers.
#pragma once

#include "base/side/side_pad.h"
#include "elements/alphacomp/settings.h"

GType gst_cuda_ops_layer_pad_get_type();

namespace cudaops::alphacomp {

Guarded<LayerSettings>& layer_settings_of(GObject* pad);

GType sizing_policy_get_type();

/// The nicks and descriptions of operators::kAll.
std::vector<Choice> operator_choices();

}  // namespace cudaops::alphacomp
