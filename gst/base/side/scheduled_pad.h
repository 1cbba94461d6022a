// A side pad with the properties of a Schedule.
#pragma once

#include "base/side/side_pad.h"

GType gst_cuda_ops_scheduled_pad_get_type();
