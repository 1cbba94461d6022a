// The entries of the CUDA back end: each picks a kernel, sizes its grid and queues it.
#pragma once

#include "core/backend.h"

namespace cudaops::cuda {

Status multiply_samples(const SampleProductArgs& args, const Context& context) noexcept;
Status multiply(const MultiplyArgs& args, const Context& context) noexcept;
Status composite(const CompositeArgs& args, const Context& context) noexcept;
Status resolve(const ResolveArgs& args, const Context& context) noexcept;
Status blit(const BlitArgs& args, const Context& context) noexcept;
Status rotate(const RotateArgs& args, const Context& context) noexcept;
Status convert(const ConvertArgs& args, const Context& context) noexcept;
Status adapt(const AdaptArgs& args, const Context& context) noexcept;
Status deinterlace(const DeinterlaceArgs& args, const Context& context) noexcept;
Status threshold(const ThresholdArgs& args, const Context& context) noexcept;
Status make_coverage(const CoverageArgs& args, const Context& context) noexcept;
Status redact(const RedactArgs& args, const Context& context) noexcept;
Status measure_frame(const FrameMeterArgs& args, const Context& context) noexcept;
Status measure_samples(const SampleMeterArgs& args, const Context& context) noexcept;
Status statistics(const StatisticsArgs& args, const Context& context) noexcept;

}  // namespace cudaops::cuda
