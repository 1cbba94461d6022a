// What the kernels that multiply by a mask are given.
#pragma once

#include <optional>

#include "core/composite_args.h"

namespace cudaops {

/// How main x mask x gain is worked out. Built by make_multiply().
struct MultiplyArgs {
  Target target;
  /// It covers the frame, and any scaling is of kPixels. Without `has_mask`, a GRAY8 image whose
  /// bytes are all 255.
  Layer mask;
  float gain = 1;
  bool has_mask = false;
  bool multiply_alpha = false;
  bool truncate = false;
  bool exact = false;  ///< Integer arithmetic on the codes gives the result.
};

struct MultiplyOptions {
  double gain = 1;
  bool multiply_alpha = false;
  bool truncate = false;
};

MultiplyArgs make_multiply(const Target& target, const Layer* mask,
                           const MultiplyOptions& options) noexcept;

/// dst = a * b / max, sample by sample, whatever the samples mean.
struct SampleProductArgs {
  Plane a;
  Plane b;
  Plane dst;
  Plane kept;               ///< Supplies the bits of `keep_mask`; is `a` or `dst`.
  std::uint64_t keep_mask;  ///< Repeats every eight bytes of a row.
  int row_bytes;
  int rows;
  int sample_bytes;
  bool truncate;
};

/// The same job as a product of samples, if frame and mask are laid out alike.
std::optional<SampleProductArgs> as_sample_product(const MultiplyArgs& args) noexcept;

}  // namespace cudaops
