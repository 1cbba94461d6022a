// The entries of the CUDA back end: each picks a kernel, sizes its grid and queues it.
#pragma once

#include "core/backend.h"

namespace cudaops::cuda {

Status multiply_samples(const SampleProductArgs& args, const Context& context) noexcept;
Status multiply(const MultiplyArgs& args, const Context& context) noexcept;
Status composite(const CompositeArgs& args, const Context& context) noexcept;
Status draw_sprites(const SpriteArgs& args, const Context& context) noexcept;
Status turn(const TurnArgs& args, const Context& context) noexcept;
Status key(const KeyArgs& args, const Context& context) noexcept;
Status convert(const ConvertArgs& args, const Context& context) noexcept;
Status adapt(const AdaptArgs& args, const Context& context) noexcept;
Status scale(const ScaleArgs& args, const Context& context) noexcept;
Status fill_patches(const PatchArgs& args, const Context& context) noexcept;
Status threshold(const ThresholdArgs& args, const Context& context) noexcept;
Status make_coverage(const CoverageArgs& args, const Context& context) noexcept;
Status redact(const RedactArgs& args, const Context& context) noexcept;
Status measure_frame(const FrameMeterArgs& args, const Context& context) noexcept;
Status measure_samples(const SampleMeterArgs& args, const Context& context) noexcept;
Status statistics(const StatisticsArgs& args, const Context& context) noexcept;
bool scales_as_it_draws(const Target& target) noexcept;
bool converts_as_it_draws(const Target& target, const Image& layer) noexcept;

}  // namespace cudaops::cuda
