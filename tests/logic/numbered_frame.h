// The logic never looks into a frame, so a number will do for one.
#pragma once

#include "base/side/timeline.h"

struct cudaops::SourceFrame {
  int number;
};
