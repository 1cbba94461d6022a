// Boxes as a kernel's parameter.
#pragma once

#include <array>

#include "core/box.h"

namespace cudaops::cuda {

/// Boxes that fit among a kernel's arguments need no copy of their own.
struct BoxList {
  static constexpr int kInline = 384;

  int count;
  const Box* uploaded;  ///< Null if they are here.
  std::array<Box, kInline> boxes;

  constexpr const Box* data() const { return uploaded != nullptr ? uploaded : boxes.data(); }
  constexpr Box operator[](int i) const { return uploaded != nullptr ? uploaded[i] : boxes[i]; }
};

}  // namespace cudaops::cuda
