// Sums of logarithms and zero crossings, of frames and of signals.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/meter.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

// for_each_span(add) calls add(samples, count, continues_row) for each span of the input. That may
// overwrite what lies on both sides of the span.

template <typename Real, bool kModerate, typename ForEachSpan>
Partial sum_logarithms(const Measure measure, ForEachSpan for_each_span) {
  using Sum = LogSum<Real>;
  constexpr unsigned kSpansBetweenFlushes = (1 << 20) / kSpan;
  constexpr int kWidth = kLanesOf<Real>;
  constexpr int kStep = Sum::kGroup * kWidth;
  Partial total;
  Sum unflushed = Sum::empty();
  const auto flush = [&]() HWY_ATTR {
    const auto mantissa = lanes_of(unflushed.mantissa);
    const auto exponent = lanes_of(unflushed.exponent);
    const auto floored = lanes_of(unflushed.floored);
    const auto lowest = lanes_of(unflushed.lowest);
    const auto highest = lanes_of(unflushed.highest);
    for (int i = 0; i < kWidth; ++i) {
      total.merge({mantissa[i], exponent[i], static_cast<std::uint64_t>(floored[i]),
                   Sum::specials(lowest[i], highest[i])});
    }
    total.normalize();
    unflushed = Sum::empty();
  };
  unsigned spans = 0;
  for_each_span([&](Real* samples, int count, bool /*continues_row*/) CUDAOPS_LAMBDA {
    const int padding = divide_up(count, kStep) * kStep - count;
    std::fill_n(samples + count, padding, Real{1});
    total.count -= Sum::floored_padding(measure, padding);
    Sum sum = unflushed;
    for (int i = 0; i < count; i += kStep) {
      Lanes<Real> group[Sum::kGroup];
      CUDAOPS_UNROLL
      for (int v = 0; v < Sum::kGroup; ++v) group[v] = load(samples + i + v * kWidth);
      sum.template add<kModerate>(measure, group);
    }
    unflushed = sum;
    if (++spans % kSpansBetweenFlushes == 0) flush();
  });
  flush();
  return total;
}

template <typename Real, typename ForEachSpan>
Partial count_crossings(const Measure measure, ForEachSpan for_each_span) {
  const auto size = [](auto set)
                        HWY_ATTR { return static_cast<unsigned>(hn::CountTrue(Tag<Real>(), set)); };
  Partial total;
  Real last = 0;
  for_each_span([&](Real* samples, int count, bool continues_row) CUDAOPS_LAMBDA {
    // A repeated sample crosses nothing.
    samples[-1] = continues_row ? last : samples[0];
    last = samples[count - 1];
    store(Splat(last), samples + count);
    unsigned halves = 0;
    for (int i = 0; i < count; i += kLanesOf<Real>) {
      halves += half_crossings(measure.mode, signs_of<Real>(measure, load(samples + i - 1)),
                               signs_of<Real>(measure, load(samples + i)), size);
    }
    total.count += halves;
  });
  return total;
}

template <typename Real, typename ForEachSpan>
Partial reduce(const Measure& measure, bool are_codes, ForEachSpan for_each_span) {
  if (measure.statistic == Statistic::kCrossings)
    return count_crossings<Real>(measure, for_each_span);
  return are_codes ? sum_logarithms<Real, true>(measure, for_each_span)
                   : sum_logarithms<Real, false>(measure, for_each_span);
}

Partial measure_area(const FrameMeterArgs& args, const Rect& area, CodeSpan& codes,
                     Span<float>& samples) {
  const auto for_each_span = [&](auto add) CUDAOPS_LAMBDA {
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; x += kSpan) {
        const int count = std::min(kSpan, area.right - x);
        sample_span(args.image, args.sampler, x, y, count, codes, samples);
        add(samples.at(0), count, x != area.left);
      }
    }
  };
  return reduce<float>(args.measure, args.sampler.kind == Sampler::Kind::kCode, for_each_span);
}

template <typename Stored, typename Real>
void measure_channels(const SampleMeterArgs& args) {
  const Samples& input = args.samples;
  Span<Real> samples;
  for (int channel = 0; channel < input.channels; ++channel) {
    const Stored* data = static_cast<const Stored*>(input.data) + channel * input.channel_step;
    const auto for_each_span = [&](auto add) CUDAOPS_LAMBDA {
      for (std::size_t i = 0; i < input.length; i += kSpan) {
        const auto count = static_cast<int>(std::min<std::size_t>(kSpan, input.length - i));
        const Stored* from = data + i * input.sample_step;
        if (input.sample_step == 1) {
          std::copy_n(from, count, samples.at(0));
        } else {
          for (int k = 0; k < count; ++k) *samples.at(k) = from[k * input.sample_step];
        }
        add(samples.at(0), count, i != 0);
      }
    };
    reduce<Real>(args.measure, std::is_integral_v<Stored>, for_each_span)
        .write(args.measure.statistic, args.output, channel);
  }
}

}  // namespace

void run_measure_frame(const FrameMeterArgs& args, const Context& context) {
  // The parts depend on the geometry alone, so that threads cannot change how the sum rounds.
  constexpr int kMostParts = 64;
  const int zones = args.grid.count();
  const int parts = divide_up(kMostParts, zones);
  auto* partials = static_cast<Partial*>(args.output.scratch);
  const auto measure_parts = [&](int begin, int end) HWY_ATTR {
    CodeSpan codes;
    Span<float> samples;
    for (int i = begin; i < end; ++i) {
      const Rect zone = args.grid.zone(i / parts);
      const auto edge = [&](int part) { return zone.top + part * zone.height() / parts; };
      partials[i] = measure_area(
          args, {zone.left, edge(i % parts), zone.right, edge(i % parts + 1)}, codes, samples);
    }
  };
  for_each_band(context, zones * parts, pixels_in(args.grid.region) / 4, measure_parts);

  for (int zone = 0; zone < zones; ++zone) {
    Partial total;
    for (int part = 0; part < parts; ++part) total.merge(partials[zone * parts + part]);
    total.normalize();
    total.write(args.measure.statistic, args.output, zone);
  }
}

void run_measure_samples(const SampleMeterArgs& args, const Context& /*context*/) {
  switch (args.samples.type) {
    case SampleType::kS16:
      return measure_channels<std::int16_t, float>(args);
    case SampleType::kF32:
      return measure_channels<float, float>(args);
    case SampleType::kF64:
      return measure_channels<double, double>(args);
  }
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
