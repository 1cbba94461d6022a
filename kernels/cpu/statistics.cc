// The figures of cudastats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/statistics.cc"
#include <hwy/foreach_target.h>

#include <mutex>
#include <numeric>
#include <span>

#include "core/bands.h"
#include "cpu/sampling-inl.h"
#include "cpu/thumbnail-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// One thread's share.
struct BandSums {
  std::array<std::uint64_t, kFirstZone> of{};
  std::array<std::uint32_t, kMaxBins> bins{};
  CellSums cells{};

  void add_wide(SumIndex low, std::uint64_t sum) {
    of[low] += sum & UINT32_MAX;
    of[low + 1] += sum >> 32;
  }

  void raise(SumIndex index, std::uint64_t to) { of[index] = std::max(of[index], to); }
};

/// Quantizes any format into `kept`, in tiles of a span's width, and adds the sums that are not the
/// thumbnail's. The loops are plain enough for the compiler to vectorise.
class SpanQuantizer {
 public:
  SpanQuantizer(const StatisticsArgs& args, BandSums& sums) : args_(args), sums_(sums) {}

  void add(const Rect& strip) {
    // With a neighbour on each side.
    constexpr int kColumns = kSpan - 2;
    for (int x = strip.left; x < strip.right; x += kColumns) {
      const Rect tile = strip.intersection({x, strip.top, x + kColumns, strip.bottom});
      const Rect read =
          args_.grid.region.intersection({x - 1, tile.top - 1, tile.right + 1, tile.bottom + 1});
      const Rect inner = tile.intersection(args_.inner());
      for (int y = read.top; y < read.bottom; ++y) {
        read_row(read, y, read.left - x);
        if (tile.has_row(y)) add_row(x, y, tile.width());
        if (inner.has_row(y - 1)) add_laplacian(inner.left - x, y - 1, inner.width());
      }
    }
  }

 private:
  /// Element 0 is the tile's first column.
  const std::int32_t* values_at(int y) const {
    return (args_.quantizer.has_light ? light_ : signals_)[y % 3].at(0);
  }

  void read_row(const Rect& read, int y, int first) {
    const auto take = [&](const Sampler& sampler, float scale, int bias,
                          Span<std::int32_t>& to) HWY_ATTR {
      sample_span(args_.image, sampler, read.left, y, read.width(), codes_, samples_);
      for (int i = 0; i < read.width(); i += kLanes)
        store(steps_of(load(samples_.at(i)), scale, bias), to.at(first + i));
    };
    const Quantizer& quantizer = args_.quantizer;
    take(quantizer.sampler, quantizer.scale, quantizer.bias, signals_[y % 3]);
    if (quantizer.has_light) take(quantizer.light, kLightSteps, 0, light_[y % 3]);
  }

  void add_row(int x, int y, int count) {
    const std::int32_t* signals = signals_[y % 3].at(0);
    const std::int32_t* values = values_at(y);
    const std::array levels = args_.levels;
    std::array<int, kLevels> reaching{};
    std::uint64_t squares = 0;
    int least = kLightSteps;
    int most = 0;
    for (int i = 0; i < count; ++i) {
      const auto value = static_cast<std::uint32_t>(values[i]);
      squares += std::uint64_t{value} * value;
      least = std::min(least, values[i]);
      most = std::max(most, values[i]);
      CUDAOPS_UNROLL
      for (int k = 0; k < kLevels; ++k) reaching[k] += signals[i] >= levels[k] ? 1 : 0;
    }
    sums_.add_wide(kSquaresLow, squares);
    sums_.raise(kLeast, kLightSteps - least);
    sums_.raise(kMost, most);
    for (int k = 0; k < kLevels; ++k) sums_.of[kAtLeast + k] += reaching[k];
    for (int i = 0; args_.bins != 0 && i < count; ++i)
      ++sums_.bins[args_.quantizer.bin(signals[i], args_.bins)];
    if (args_.light_table != nullptr) add_light(x, y, count);

    with_kept_type(args_, [&]<typename T>(T /*type*/) HWY_ATTR {
      std::copy_n(signals, count, reinterpret_cast<T*>(args_.kept.signals.row(y)) + x);
    });
    if (args_.quantizer.has_light)
      std::copy_n(values, count, reinterpret_cast<std::uint32_t*>(args_.kept.values.row(y)) + x);
  }

  void add_light(int x, int y, int count) {
    unpack(args_.image, x, y, count, codes_);
    for (int i = 0; i < count; i += kLanes)
      store(greatest_light(args_.image.coding, args_.light_table, codes_.get(i)), greatest_.at(i));
    sums_.of[kLightSum] += std::accumulate(greatest_.at(0), greatest_.at(count), std::int64_t{0});
    sums_.raise(kLightMost, std::ranges::max(std::span(greatest_.at(0), count)));
  }

  void add_laplacian(int first, int y, int count) {
    const std::int32_t* above = values_at(y - 1);
    const std::int32_t* own = values_at(y);
    const std::int32_t* below = values_at(y + 1);
    std::uint64_t squares = 0;
    for (int i = first; i < first + count; ++i) {
      const std::uint32_t edge =
          std::abs(4 * own[i] - own[i - 1] - own[i + 1] - above[i] - below[i]);
      squares += std::uint64_t{edge} * edge;
    }
    sums_.add_wide(kLaplacianLow, squares);
  }

  const StatisticsArgs& args_;
  BandSums& sums_;
  CodeSpan codes_;
  Span<float> samples_;
  Span<std::int32_t> greatest_;
  std::array<Span<std::int32_t>, 3> signals_;
  std::array<Span<std::int32_t>, 3> light_;
};

#if HWY_TARGET == HWY_SCALAR
bool takes_bytes(const StatisticsArgs& /*args*/, const Rect& /*area*/) { return false; }
void add_bytes(const StatisticsArgs& /*args*/, const Rect& /*strip*/, BandSums& /*sums*/) {}
#else
using Bytes = Lanes<std::uint8_t>;
constexpr int kByteLanes = kLanesOf<std::uint8_t>;

/// Calls body(x, mask) for vectors that cover [begin, end), which holds at least one. The last
/// overlaps the one before it, and its mask has zeros there.
template <typename Body>
HWY_INLINE void for_each_vector(int begin, int end, Body body) {
  int x = begin;
  for (; x + kByteLanes <= end; x += kByteLanes) body(x, Splat(std::uint8_t{0xFF}));
  if (x == end) return;
  const Tag<std::uint8_t> tag;
  body(end - kByteLanes, hn::Not(hn::VecFromMask(tag, hn::FirstN(tag, kByteLanes - (end - x)))));
}

/// The even and the odd bytes, each in 16 bits.
struct Halves {
  Lanes<std::int16_t> even;
  Lanes<std::int16_t> odd;

  HWY_INLINE static Halves of(Bytes bytes) {
    const auto pairs = As<std::uint16_t>(bytes);
    return {As<std::int16_t>(pairs & Splat(std::uint16_t{0xFF})),
            As<std::int16_t>(ShiftRight<8>(pairs))};
  }
};

/// Holds the squares of 2048 numbers up to 1020 in each lane.
struct Squares {
  Ints first;
  Ints second;

  HWY_INLINE void add(Lanes<std::int16_t> numbers) {
    first = hn::ReorderWidenMulAccumulate(Tag<std::int32_t>(), numbers, numbers, first, second);
  }

  HWY_INLINE std::uint64_t total() const {
    std::array<std::int32_t, 2 * std::size_t{kLanes}> lanes{};
    store(first, lanes.data());
    store(second, lanes.data() + kLanes);
    return std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0});
  }
};

void add_byte_laplacian(const Plane& plane, int y, Range columns, BandSums& sums) {
  const std::uint8_t* own = plane.row(y);
  const std::ptrdiff_t stride = plane.stride;
  // In halves, so that the widest row cannot overflow the narrowest vectors.
  Squares even{Splat(0), Splat(0)};
  Squares odd = even;
  for_each_vector(columns.begin, columns.end, [&](int x, Bytes mask) CUDAOPS_LAMBDA {
    const auto at = [&](std::ptrdiff_t offset)
                        CUDAOPS_LAMBDA { return Halves::of(load(own + x + offset) & mask); };
    prefetch(own + x, 2 * stride, 1);
    const Halves middle = at(0);
    const Halves above = at(-stride);
    const Halves below = at(stride);
    const Halves left = at(-1);
    const Halves right = at(1);
    even.add(hn::ShiftLeft<2>(middle.even) - above.even - below.even - left.even - right.even);
    odd.add(hn::ShiftLeft<2>(middle.odd) - above.odd - below.odd - left.odd - right.odd);
  });
  sums.add_wide(kLaplacianLow, even.total() + odd.total());
}

void add_byte_row(const StatisticsArgs& args, int y, Range columns, BandSums& sums) {
  const std::uint8_t* own = args.plane().row(y);
  const std::uint8_t* previous = args.previous.exists() ? args.previous.signals.row(y) : own;
  std::uint8_t* kept = args.kept.signals.row(y);
  Bytes levels[kLevels];
  for (int i = 0; i < kLevels; ++i)
    levels[i] = Splat(static_cast<std::uint8_t>(std::clamp(args.levels[i] - 1, 0, 255)));
  std::array<std::size_t, kLevels> above{};
  Squares squares{Splat(0), Splat(0)};
  Bytes least = Splat(own[columns.begin]);
  Bytes most = least;
  for_each_vector(columns.begin, columns.end, [&](int x, Bytes mask) CUDAOPS_LAMBDA {
    const Bytes whole = load(own + x);
    const Bytes bytes = whole & mask;
    prefetch(previous + x, 0, 1);  // For the thumbnail.
    least = hn::Min(least, whole);
    most = hn::Max(most, whole);
    const Halves halves = Halves::of(bytes);
    squares.add(halves.even);
    squares.add(halves.odd);
    CUDAOPS_UNROLL
    for (int i = 0; i < kLevels; ++i)
      above[i] += hn::CountTrue(Tag<std::uint8_t>(), bytes > levels[i]);
    prefetch(kept + x, kBytesAhead, 1);
    store(whole, kept + x);
  });
  sums.add_wide(kSquaresLow, squares.total());
  const Halves low = Halves::of(least);
  const Halves high = Halves::of(most);
  const Tag<std::int16_t> tag;
  sums.raise(kLeast, kLightSteps - hn::GetLane(hn::MinOfLanes(tag, hn::Min(low.even, low.odd))));
  sums.raise(kMost, hn::GetLane(hn::MaxOfLanes(tag, hn::Max(high.even, high.odd))));
  for (int i = 0; i < kLevels; ++i)
    sums.of[kAtLeast + i] += args.levels[i] <= 0 ? columns.end - columns.begin : above[i];
}

/// A plane of 8-bit codes goes a vector of bytes at a time.
bool takes_bytes(const StatisticsArgs& args, const Rect& area) {
  return args.kept_bytes() == 1 && area.width() >= kByteLanes + 2;
}

void add_bytes(const StatisticsArgs& args, const Rect& strip, BandSums& sums) {
  const Rect inner = strip.intersection(args.inner());
  for (int y = strip.top; y < strip.bottom; ++y) {
    if (inner.has_row(y)) add_byte_laplacian(args.plane(), y, {inner.left, inner.right}, sums);
    add_byte_row(args, y, {strip.left, strip.right}, sums);
  }
}
#endif

void add_byte_bins(const StatisticsArgs& args, const Rect& area, BandSums& sums) {
  // Neighbours are often equal, and would wait for each other's count.
  std::array<std::array<std::uint32_t, 256>, 4> counts{};
  for (int y = area.top; y < area.bottom; ++y) {
    const std::uint8_t* row = args.plane().row(y);
    for (int x = area.left; x < area.right; ++x) ++counts[x & 3][row[x]];
  }
  for (int code = 0; code < 256; ++code) {
    for (const auto& count : counts) sums.bins[args.quantizer.bin(code, args.bins)] += count[code];
  }
}

}  // namespace

void run_statistics(const StatisticsArgs& args, const Context& context) {
  const Rect& region = args.grid.region;
  std::uint64_t* output = args.output.sums;
  std::fill_n(output, args.sum_count(), 0);
  std::fill_n(args.output.profiles, args.thumbnail.lines(), 0);
  CellSums cells{};
  std::mutex adding;
  for_each_band(context, region.height(), pixels_in(region) / 4, [&](int begin, int end) HWY_ATTR {
    const Rect band{region.left, region.top + begin, region.right, region.top + end};
    BandSums sums;
    SpanQuantizer quantizer(args, sums);
    for (int zone = 0; zone < args.grid.count(); ++zone) {
      const Rect area = args.grid.zone(zone).intersection(band);
      if (area.empty()) continue;
      const bool as_bytes = takes_bytes(args, area);
      ZoneSums of_zone{};
      for (int y = area.top; y < area.bottom; y += kStripRows) {
        const Rect strip = area.intersection({area.left, y, area.right, y + kStripRows});
        as_bytes ? add_bytes(args, strip, sums) : quantizer.add(strip);
        add_to_thumbnail(args, strip, sums.cells, of_zone);
      }
      if (as_bytes && args.bins != 0) add_byte_bins(args, area, sums);
      const std::scoped_lock lock(adding);
      for (int k = 0; k < 2; ++k) output[kFirstZone + 2 * zone + k] += of_zone[k];
    }
    const std::scoped_lock lock(adding);
    for (int i = 0; i < kFirstZone; ++i)
      output[i] = i < kMost ? output[i] + sums.of[i] : std::max(output[i], sums.of[i]);
    for (int i = 0; i < args.bins; ++i) output[args.first_bin() + i] += sums.bins[i];
    std::ranges::transform(cells, sums.cells, cells.begin(), std::plus());
  });
  finish_thumbnail(args, cells);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
