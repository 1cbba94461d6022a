// The samples that a Probe takes from a span of pixels.
#if defined(CUDAOPS_CPU_PROBING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_PROBING_INL_H_
#undef CUDAOPS_CPU_PROBING_INL_H_
#else
#define CUDAOPS_CPU_PROBING_INL_H_
#endif

#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// The usual probe goes from bytes to samples in one step.
HWY_INLINE void probe_codes(const Image& image, const Probe probe, int x, int y, int count,
                            Span<float>& out) {
  const Component component = image.format.components[probe.component];
  const Sample sample = image.format.sample;
  with_step(component.step, [&](auto step) CUDAOPS_LAMBDA {
    const auto read = [&](std::size_t offset, std::uint8_t*,
                          const std::uint8_t* from) CUDAOPS_LAMBDA {
      const Floats code = Groups<step>::load(from).code(component.offset, sample);
      prefetch(from, kBytesAhead, 1);
      store(probe_code(probe, code), out.at(offset / step));
    };
    for_each_piece<Groups<step>::kBytes>(count * step, read, nullptr,
                                         image.planes[component.plane].row(y) + x * step);
  });
}

/// `codes` is scratch.
static HWY_MAYBE_UNUSED void probe_span(const Image& image, const Probe& wanted_probe, int x, int y,
                                        int count, CodeSpan& codes, Span<float>& out) {
  const Probe probe = wanted_probe;
  if (probe.kind == Probe::Kind::kCode) return probe_codes(image, probe, x, y, count, out);
  if (probe.reads_one_component()) {
    ComponentRows<float> wanted{};
    wanted[probe.component] = codes.of[0].at(0);
    unpack_components(image, x, y, count, wanted);
  } else {
    unpack(image, x, y, count, codes);
  }
  for (int i = 0; i < count; i += kLanes) store(probe_pixel(probe, codes.get(i)), out.at(i));
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
