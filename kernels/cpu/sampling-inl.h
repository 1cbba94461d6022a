// The samples that a Sampler takes from a span of pixels.

template <typename V>
HWY_INLINE auto lanes_of(V vector) {
  std::array<hn::TFromV<V>, kLanesOf<hn::TFromV<V>>> lanes{};
  store(vector, lanes.data());
  return lanes;
}

/// The usual sampler goes from bytes to samples in one step.
HWY_INLINE void sample_codes(const Image& image, const Sampler sampler, int x, int y, int count,
                             Span<float>& out) {
  const Component component = image.format.components[sampler.component];
  const Sample sample = image.format.sample;
  with_step(component.step, [&](auto step) CUDAOPS_LAMBDA {
    const auto read = [&](std::size_t offset, std::uint8_t*,
                          const std::uint8_t* from) CUDAOPS_LAMBDA {
      const Floats code = Groups<step>::load(from).code(component.offset, sample);
      prefetch(from, kBytesAhead, 1);
      store(sample_code(sampler, code), out.at(offset / step));
    };
    for_each_piece<Groups<step>::kBytes>(count * step, read, nullptr,
                                         image.planes[component.plane].row(y) + x * step);
  });
}

/// `codes` is scratch.
static HWY_MAYBE_UNUSED void sample_span(const Image& image, const Sampler& wanted_sampler, int x,
                                         int y, int count, CodeSpan& codes, Span<float>& out) {
  const Sampler sampler = wanted_sampler;
  if (sampler.kind == Sampler::Kind::kCode) return sample_codes(image, sampler, x, y, count, out);
  if (sampler.reads_one_component()) {
    ComponentRows<float> wanted{};
    wanted[sampler.component] = codes.of[sampler.component].at(0);
    unpack_components(image, x, y, count, wanted);
  } else {
    unpack(image, x, y, count, codes);
  }
  for (int i = 0; i < count; i += kLanes) store(sample_pixel(sampler, codes.get(i)), out.at(i));
}
