// Sums of logarithms and zero crossings, of frames and of signals.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/meter.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/sampling-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

// A meter is fed spans of samples, and may overwrite what follows each span.

template <typename Real, bool kModerate>
class LogMeter {
 public:
  explicit LogMeter(const Measure& measure) : measure_(measure) {}

  void add(Real* samples, int count, bool /*continues_row*/) {
    constexpr int kWidth = kLanesOf<Real>;
    constexpr int kStep = Sum::kGroup * kWidth;
    const int padding = divide_up(count, kStep) * kStep - count;
    std::fill_n(samples + count, padding, Real{1});
    total_.count -= Sum::floored_padding(measure_, padding);

    Sum sum = sum_;
    const Measure measure = measure_;
    for (int i = 0; i < count; i += kStep) {
      Lanes<Real> group[Sum::kGroup];
      CUDAOPS_UNROLL
      for (int v = 0; v < Sum::kGroup; ++v) group[v] = load(samples + i + v * kWidth);
      sum.template add<kModerate>(measure, group);
    }
    sum_ = sum;
    if (++spans_ % kSpansBetweenFlushes == 0) flush();
  }

  Partial total() {
    flush();
    return total_;
  }

 private:
  using Sum = LogSum<Real>;
  static constexpr unsigned kSpansBetweenFlushes = (1 << 20) / kSpan;

  template <typename V>
  static auto lanes_of(V vector) {
    std::array<hn::TFromV<V>, kLanesOf<Real>> lanes{};
    store(vector, lanes.data());
    return lanes;
  }

  void flush() {
    const auto mantissa = lanes_of(sum_.mantissa);
    const auto exponent = lanes_of(sum_.exponent);
    const auto floored = lanes_of(sum_.floored);
    const auto lowest = lanes_of(sum_.lowest);
    const auto highest = lanes_of(sum_.highest);
    for (int i = 0; i < kLanesOf<Real>; ++i) {
      total_.merge({mantissa[i], exponent[i], static_cast<std::uint64_t>(floored[i]),
                    Sum::specials(lowest[i], highest[i])});
    }
    total_.normalize();
    sum_ = Sum::empty();
  }

  Sum sum_ = Sum::empty();
  const Measure& measure_;
  Partial total_;
  unsigned spans_ = 0;
};

template <typename Real>
class CrossingMeter {
 public:
  explicit CrossingMeter(const Measure& measure) : measure_(measure) {}

  void add(Real* samples, int count, bool continues_row) {
    // A repeated sample crosses nothing.
    samples[-1] = continues_row ? last_ : samples[0];
    last_ = samples[count - 1];
    store(Splat(last_), samples + count);

    const Measure measure = measure_;
    const auto size = [](auto set) HWY_ATTR {
      return static_cast<unsigned>(hn::CountTrue(Tag<Real>(), set));
    };
    unsigned halves = 0;
    for (int i = 0; i < count; i += kLanesOf<Real>) {
      halves += half_crossings(measure.mode, signs_of<Real>(measure, load(samples + i - 1)),
                               signs_of<Real>(measure, load(samples + i)), size);
    }
    total_.count += halves;
  }

  Partial total() const { return total_; }

 private:
  const Measure& measure_;
  Partial total_;
  Real last_ = 0;
};

/// Calls feed(meter) with the meter that `measure` asks for, and returns its total.
template <typename Real, typename Feed>
Partial run_meter(const Measure& measure, bool codes, Feed feed) {
  const auto total_of = [&](auto meter) HWY_ATTR {
    feed(meter);
    return meter.total();
  };
  if (measure.statistic == Statistic::kCrossings) return total_of(CrossingMeter<Real>(measure));
  return codes ? total_of(LogMeter<Real, true>(measure)) : total_of(LogMeter<Real, false>(measure));
}

Partial measure_area(const FrameMeterArgs& args, const Rect& area, CodeSpan& codes,
                     Span<float>& samples) {
  return run_meter<float>(args.measure, args.sampler.kind == Sampler::Kind::kCode,
                          [&](auto& meter) HWY_ATTR {
                            for (int y = area.top; y < area.bottom; ++y) {
                              for (int x = area.left; x < area.right; x += kSpan) {
                                const int count = std::min(kSpan, area.right - x);
                                sample_span(args.image, args.sampler, x, y, count, codes, samples);
                                meter.add(samples.at(0), count, x != area.left);
                              }
                            }
                          });
}

template <typename Stored, typename Real>
void read_samples(const Stored* from, std::size_t step, int count, Real* to) {
  int i = 0;
  if constexpr (std::is_integral_v<Stored>) {
    for (; step == 1 && i + kLanes <= count; i += kLanes) {
      const auto codes = hn::LoadU(hn::Rebind<Stored, Tag<float>>(), from + i);
      store(Convert<float>(hn::PromoteTo(Tag<std::int32_t>(), codes)), to + i);
    }
  } else if (step == 1) {
    std::memcpy(to, from, count * sizeof(Real));
    return;
  }
  for (; i < count; ++i) to[i] = from[i * step];
}

template <typename Stored, typename Real>
void measure_channels(const SampleMeterArgs& args) {
  const Samples& input = args.samples;
  Span<Real> samples;
  for (int channel = 0; channel < input.channels; ++channel) {
    const Stored* data = static_cast<const Stored*>(input.data) + channel * input.channel_step;
    const auto feed = [&](auto& meter) HWY_ATTR {
      for (std::size_t i = 0; i < input.length; i += kSpan) {
        const auto count = static_cast<int>(std::min<std::size_t>(kSpan, input.length - i));
        read_samples(data + i * input.sample_step, input.sample_step, count, samples.at(0));
        meter.add(samples.at(0), count, i != 0);
      }
    };
    run_meter<Real>(args.measure, std::is_integral_v<Stored>, feed)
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
