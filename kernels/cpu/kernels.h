// The CPU kernels. Each picks the best Highway target once a call.
#pragma once

#include "core/backend.h"

namespace cudaops::cpu {

void multiply_samples(const SampleProductArgs& args, const Context& context) noexcept;
void multiply(const MultiplyArgs& args, const Context& context) noexcept;
void composite(const CompositeArgs& args, const Context& context) noexcept;
void resolve(const ResolveArgs& args, const Context& context) noexcept;
void blit(const BlitArgs& args, const Context& context) noexcept;
void rotate(const RotateArgs& args, const Context& context) noexcept;
void convert(const ConvertArgs& args, const Context& context) noexcept;
void deinterlace(const DeinterlaceArgs& args, const Context& context) noexcept;
void threshold(const ThresholdArgs& args, const Context& context) noexcept;
void make_coverage(const CoverageArgs& args, const Context& context) noexcept;
void redact(const RedactArgs& args, const Context& context) noexcept;
void measure_frame(const FrameMeterArgs& args, const Context& context) noexcept;
void statistics(const StatisticsArgs& args, const Context& context) noexcept;
void measure_samples(const SampleMeterArgs& args, const Context& context) noexcept;

/// For one layer on a frame, both packed RGB of one depth. Gives the bytes that composite() would.
/// Declines other jobs.
bool composite_packed(const CompositeArgs& args, const Context& context) noexcept;

}  // namespace cudaops::cpu
