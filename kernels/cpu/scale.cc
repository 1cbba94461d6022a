// Scaling any image to planes of floats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scale.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/kernels.h"
#include "cpu/spans-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Makes a span of one output row at a time, from as many spans of source columns as it needs.
class Scaler {
 public:
  explicit Scaler(const ScaleArgs& args) : args_(args) {
    const Rect& window = args.window;
    for (int x = 0; x < divide_up(window.width(), kLanes) * kLanes; ++x) {
      begins_[x] =
          static_cast<std::int16_t>(across_.begin(std::min(window.left + x, window.right - 1)));
    }
  }

  void scale_row(int y) {
    for (int left = args_.window.left; left < args_.window.right; left += kSpan) {
      const int count = std::min(kSpan, args_.window.right - left);
      std::fill_n(outputs_, divide_up(count, kLanes), WeightedMean::empty());
      const int end = across_.end(left + count - 1);
      for (int source = across_.begin(left); source < end; source += kSpan) {
        const int columns = std::min(kSpan, end - source);
        filter_down(source, columns, y);
        filter_across(source, columns, left, count);
      }
      write(left - args_.window.left, y - args_.window.top, count);
    }
  }

 private:
  void filter_down(int first, int count, int y) {
    const Coding coding = args_.src.coding;
    const Reading reading = reading_of(args_.src);
    const AlphaMode mode = args_.alpha_mode;
    const bool clips = args_.clips;
    std::fill_n(column_sums_, divide_up(count, kLanes), WeightedMean::empty());
    for (int row = down_.begin(y), end = down_.end(y); row < end; ++row) {
      unpack(args_.src, first, row, count, codes_);
      const Floats weight = filter_weight(down_, Splat(y), Splat(row));
      for (int x = 0; x < count; x += kLanes) {
        column_sums_[x / kLanes].add(read_tap(coding, reading, mode, clips, codes_.get(x)), weight);
      }
    }
    for (int x = 0; x < count; x += kLanes) columns_.set(x, column_sums_[x / kLanes].mean());
  }

  void filter_across(int first_column, int columns, int left, int count) {
    const TriangleFilter across = across_;
    const int last = columns - 1;
    const int most_taps = across.most_taps();
    for (int x = 0; x < count; x += kLanes) {
      // Each lane walks its own taps; those that it lacks, or that lie in another span, weigh 0.
      const std::int16_t* begins = &begins_[left - args_.window.left + x];
      const int lowest = std::max(begins[0] - first_column, 0);
      const int highest = std::max(begins[kLanes - 1] - first_column, 0);
      const int taps =
          std::min({most_taps, columns - lowest, begins[kLanes - 1] + most_taps - first_column});
      if (taps <= 0) continue;
      const Ints starts = hn::PromoteTo(Tag<std::int32_t>(),
                                        hn::LoadU(hn::Rebind<std::int16_t, Tag<float>>(), begins));
      const Ints outputs = Min(hn::Iota(Tag<std::int32_t>(), left + x), Splat(left + count - 1));
      WeightedMean mean = outputs_[x / kLanes];
      Ints index = Max(starts - Splat(first_column), Splat(0));
      for (int tap = 0; tap < taps; ++tap, index = index + Splat(1)) {
        mean.add(pick_columns(Min(index, Splat(last)), lowest + tap, std::min(highest + tap, last)),
                 Select(index > Splat(last), Splat(0.0F),
                        filter_weight(across, outputs, index + Splat(first_column))));
      }
      outputs_[x / kLanes] = mean;
    }
  }

  /// The lanes of `index` rise from `lowest` to `highest`.
  HWY_INLINE Pixel pick_columns(Ints index, int lowest, int highest) const {
    // Up to here, shuffling whole vectors is faster than gathering.
    constexpr int kMostShuffles = 6;
    if (highest - lowest >= kMostShuffles * kLanes) {
      return columns_.fetch([&](const Span<float>& span)
                                CUDAOPS_LAMBDA { return Gather(span.at(0), index); });
    }
    const auto lanes =
        hn::IndicesFromVec(Tag<float>(), (index - Splat(lowest)) & Splat(kLanes - 1));
    return columns_.fetch([&](const Span<float>& span) CUDAOPS_LAMBDA {
      Floats picked = hn::TableLookupLanes(load(span.at(lowest)), lanes);
      for (int x = lowest + kLanes; x <= highest; x += kLanes) {
        picked = Select(index < Splat(x), picked, hn::TableLookupLanes(load(span.at(x)), lanes));
      }
      return picked;
    });
  }

  void write(int x, int y, int count) {
    for (int i = 0; i < count; i += kLanes) {
      const Pixel pixel = outputs_[i / kLanes].mean();
      codes_.set(i, {{pixel.colour[0], pixel.colour[1], pixel.colour[2], pack_alpha(pixel)}});
    }
    for (int c = 0; c < (args_.grey ? 1 : kComponents); ++c) {
      std::memcpy(args_.dst[c].row(y) + x * sizeof(float), codes_.of[c].at(0),
                  count * sizeof(float));
    }
  }

  WeightedMean column_sums_[kSpan / kLanes];
  WeightedMean outputs_[kSpan / kLanes];
  CodeSpan codes_;
  PixelSpan columns_;
  /// The first source column of each output column: working it out takes a division.
  std::array<std::int16_t, TriangleFilter::kMaxSize> begins_;
  const ScaleArgs& args_;
  const TriangleFilter across_ = horizontal_filter(args_);
  const TriangleFilter down_ = vertical_filter(args_);
};

void run_scale(const ScaleArgs& args, const Context& context) {
  const auto scale_band = [&](int begin, int end) HWY_ATTR {
    Scaler scaler(args);
    for (int y = begin; y < end; ++y) scaler.scale_row(args.window.top + y);
  };
  for_each_band(context, args.window.height(),
                4 * (pixels_in(args.window) + pixels_in(source_area(args))), scale_band);
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_scale);

void cpu::scale(const ScaleArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_scale)(args, context);
}

}  // namespace cudaops
#endif
