// The figures of cudastats.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/survey.cc"
#include <hwy/foreach_target.h>

#include <cstring>
#include <mutex>
#include <numeric>
#include <utility>

#include "core/bands.h"
#include "cpu/kernels.h"
#include "cpu/probing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

template <typename V>
HWY_INLINE auto each_lane(V vector) {
  std::array<hn::TFromV<V>, kLanesOf<hn::TFromV<V>>> lanes{};
  store(vector, lanes.data());
  return lanes;
}

template <typename V>
HWY_INLINE std::uint64_t total_of(V vector) {
  const auto lanes = each_lane(vector);
  return std::accumulate(lanes.begin(), lanes.end(), std::uint64_t{0});
}

/// One thread's share of the figures.
struct Sums {
  std::array<std::uint64_t, kFirstZone> figures{};
  std::uint64_t values = 0;  ///< These two are of the current zone.
  std::uint64_t motion = 0;
  std::array<std::uint32_t, kMaxBins> bins{};
  std::array<std::uint64_t, 2 * Thumbnail::kCells> cells{};

  void add_wide(Figure low, std::uint64_t sum) {
    figures[low] += sum & UINT32_MAX;
    figures[low + 1] += sum >> 32;
  }

  void raise(Figure figure, std::uint64_t to) { figures[figure] = std::max(figures[figure], to); }

  template <typename V>
  void add_extremes(V least, V most) {
    raise(kLeast, kLightSteps - std::ranges::min(each_lane(least)));
    raise(kMost, std::ranges::max(each_lane(most)));
  }
};

/// Rows are taken this many at a time, so that the cache still holds them for the thumbnail.
constexpr int kStripRows = 32;

/// Any survey, in tiles of a span's width.
class SpanSurveyor {
 public:
  SpanSurveyor(const SurveyArgs& args, Sums& sums) : args_(args), sums_(sums) {}

  void add(const Rect& strip) {
    // With a neighbour on each side. Fewer than 256 of them also keep sums within 32 bits.
    constexpr int kColumns = kSpan - 2;
    for (int x = strip.left; x < strip.right; x += kColumns)
      add_tile(strip.intersection({x, strip.top, x + kColumns, strip.bottom}));
  }

 private:
  /// Element 0 is the tile's first column.
  struct Row {
    Span<std::int32_t> signals;
    Span<std::int32_t> light;
  };

  Row& row_at(int y) { return rows_[y % 3]; }
  std::int32_t* values_at(int y) {
    return (args_.signals.has_light ? row_at(y).light : row_at(y).signals).at(0);
  }

  void add_tile(const Rect& tile) {
    const Rect read = args_.grid.region.intersection(
        {tile.left - 1, tile.top - 1, tile.right + 1, tile.bottom + 1});
    const Rect inner = tile.intersection(args_.inner());
    for (int y = read.top; y < read.bottom; ++y) {
      read_row(read, y, read.left - tile.left);
      if (tile.has_row(y)) add_row(tile.left, y, tile.width());
      if (!inner.empty() && inner.has_row(y - 1))
        add_laplacian(inner.left - tile.left, y - 1, inner.width());
    }
  }

  void read_row(const Rect& read, int y, int first) {
    const auto take = [&](const Probe& probe, float scale, int bias,
                          Span<std::int32_t>& to) HWY_ATTR {
      probe_span(args_.image, probe, read.left, y, read.width(), codes_, samples_);
      for (int i = 0; i < read.width(); i += kLanes)
        store(steps_of(load(samples_.at(i)), scale, bias), to.at(first + i));
    };
    const Signals& signals = args_.signals;
    take(signals.probe, signals.scale, signals.bias, row_at(y).signals);
    if (signals.has_light) take(signals.light, kLightSteps, 0, row_at(y).light);
  }

  /// Sums what term(i) gives for each vector of a row.
  template <typename Term>
  HWY_INLINE static std::uint64_t sum_of(int count, Term term) {
    Ints sum = Splat(0);
    int i = 0;
    for (; i + kLanes <= count; i += kLanes) sum = sum + term(i);
    if (i < count)
      sum = sum + hn::IfThenElseZero(hn::FirstN(Tag<std::int32_t>(), count - i), term(i));
    return total_of(As<std::uint32_t>(sum));
  }

  /// Of numbers up to 2^26 in size.
  template <typename Term>
  HWY_INLINE std::uint64_t sum_of_squares(int count, Term term) {
    for (int i = 0; i < count; i += kLanes)
      store(As<std::uint32_t>(hn::Abs(term(i))), sizes_.at(i));
    store(Splat(0U), sizes_.at(count));
    auto sum = Splat(std::uint64_t{0});
    for (int i = 0; i < count; i += kLanes) {
      for (int odd = 0; odd < std::min(kLanes, 2); ++odd) {
        const auto sizes = load(sizes_.at(i + odd));
        sum = sum + hn::MulEven(sizes, sizes);
      }
    }
    return total_of(sum);
  }

  void add_row(int x, int y, int count) {
    const std::int32_t* signals = row_at(y).signals.at(0);
    const std::int32_t* values = values_at(y);
    Ints least = Splat(values[0]);
    Ints most = least;
    sums_.values += sum_of(count, [&](int i) CUDAOPS_LAMBDA {
      const Ints own = Select(hn::FirstN(Tag<std::int32_t>(), std::min(count - i, kLanes)),
                              load(values + i), least);
      least = hn::Min(least, own);
      most = hn::Max(most, own);
      return own;
    });
    sums_.add_extremes(least, most);
    sums_.add_wide(kSquaresLow,
                   sum_of_squares(count, [&](int i) CUDAOPS_LAMBDA { return load(values + i); }));
    for (int level = 0; level < kLevels; ++level) {
      const Ints below = Splat(args_.levels[level] - 1);
      sums_.figures[kAtLeast + level] += sum_of(count, [&](int i) CUDAOPS_LAMBDA {
        return hn::IfThenElseZero(load(signals + i) > below, Splat(1));
      });
    }
    for (int i = 0; args_.bins != 0 && i < count; ++i)
      ++sums_.bins[args_.signals.bin(signals[i], args_.bins)];
    if (args_.light_table != nullptr) add_light(x, y, count);

    const int bytes = args_.kept_bytes();
    if (bytes == 1) compare_and_keep<1>(x, y, count);
    if (bytes == 2) compare_and_keep<2>(x, y, count);
    if (bytes == 4) compare_and_keep<4>(x, y, count);
  }

  template <int kBytes>
  void compare_and_keep(int x, int y, int count) {
    const auto distance = [&](const Plane& plane, const std::int32_t* now) HWY_ATTR {
      const auto widen = [&](std::ptrdiff_t offset, std::uint8_t*,
                             const std::uint8_t* from) CUDAOPS_LAMBDA {
        prefetch(from, plane.stride, 1);
        store(Groups<kBytes>::load(from).words[0], sizes_.at(static_cast<int>(offset / kBytes)));
      };
      for_each_piece<Groups<kBytes>::kBytes>(count * kBytes, widen, nullptr,
                                             plane.row(y) + x * kBytes);
      return sum_of(count, [&](int i) CUDAOPS_LAMBDA {
        return hn::Abs(As<std::int32_t>(load(sizes_.at(i))) - load(now + i));
      });
    };
    const auto keep = [&](const Plane& plane, const std::int32_t* now) HWY_ATTR {
      const auto narrow = [&](std::ptrdiff_t offset, std::uint8_t* to) CUDAOPS_LAMBDA {
        Groups<kBytes>{{As<std::uint32_t>(load(now + offset / kBytes))}}.store(to);
      };
      for_each_piece<Groups<kBytes>::kBytes>(count * kBytes, narrow, plane.row(y) + x * kBytes);
    };
    const std::int32_t* signals = row_at(y).signals.at(0);
    const bool has_light = args_.signals.has_light;
    if (args_.previous.exists()) {
      sums_.motion +=
          distance(has_light ? args_.previous.values : args_.previous.signals, values_at(y));
    }
    keep(args_.kept.signals, signals);
    if (has_light) keep(args_.kept.values, values_at(y));
  }

  void add_light(int x, int y, int count) {
    unpack(args_.image, x, y, count, codes_);
    Ints most = Splat(0);
    sums_.figures[kLightSum] += sum_of(count, [&](int i) CUDAOPS_LAMBDA {
      const Ints light =
          hn::IfThenElseZero(hn::FirstN(Tag<std::int32_t>(), std::min(count - i, kLanes)),
                             greatest_light(args_.image.coding, args_.light_table, codes_.get(i)));
      most = hn::Max(most, light);
      return light;
    });
    sums_.raise(kLightMost, std::ranges::max(each_lane(most)));
  }

  void add_laplacian(int first, int y, int count) {
    const std::int32_t* above = values_at(y - 1) + first;
    const std::int32_t* own = values_at(y) + first;
    const std::int32_t* below = values_at(y + 1) + first;
    sums_.add_wide(kLaplacianLow, sum_of_squares(count, [&](int i) CUDAOPS_LAMBDA {
                     return hn::ShiftLeft<2>(load(own + i)) - load(own + i - 1) -
                            load(own + i + 1) - load(above + i) - load(below + i);
                   }));
  }

  const SurveyArgs& args_;
  Sums& sums_;
  CodeSpan codes_;
  Span<float> samples_;
  Span<std::uint32_t> sizes_;
  std::array<Row, 3> rows_;
};

#if HWY_TARGET == HWY_SCALAR
bool takes_bytes(const SurveyArgs& /*args*/, const Rect& /*area*/) { return false; }
void add_bytes(const SurveyArgs& /*args*/, const Rect& /*strip*/, Sums& /*sums*/) {}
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

  HWY_INLINE std::uint64_t total() const { return total_of(first) + total_of(second); }
};

void add_byte_laplacian(const Plane& plane, int y, Range columns, Sums& sums) {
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

void add_byte_row(const SurveyArgs& args, int y, Range columns, Sums& sums) {
  const std::uint8_t* own = args.plane().row(y);
  const std::uint8_t* previous = args.previous.exists() ? args.previous.signals.row(y) : own;
  std::uint8_t* kept = args.kept.signals.row(y);
  Bytes levels[kLevels];
  for (int i = 0; i < kLevels; ++i)
    levels[i] = Splat(static_cast<std::uint8_t>(std::clamp(args.levels[i] - 1, 0, 255)));
  std::array<std::size_t, kLevels> above{};
  auto values = Splat(std::uint64_t{0});
  auto motion = values;
  Squares squares{Splat(0), Splat(0)};
  Bytes least = Splat(own[columns.begin]);
  Bytes most = least;
  for_each_vector(columns.begin, columns.end, [&](int x, Bytes mask) CUDAOPS_LAMBDA {
    const Bytes whole = load(own + x);
    const Bytes bytes = whole & mask;
    prefetch(previous + x, kBytesAhead, 1);
    const Bytes then = load(previous + x) & mask;
    values = values + hn::SumsOf8(bytes);
    motion = motion + hn::SumsOf8(hn::Max(bytes, then) - hn::Min(bytes, then));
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
  sums.values += total_of(values);
  sums.motion += total_of(motion);
  sums.add_wide(kSquaresLow, squares.total());
  sums.raise(kLeast, kLightSteps - hn::GetLane(hn::MinOfLanes(
                                       Tag<std::int16_t>(),
                                       hn::Min(Halves::of(least).even, Halves::of(least).odd))));
  sums.raise(kMost,
             hn::GetLane(hn::MaxOfLanes(Tag<std::int16_t>(),
                                        hn::Max(Halves::of(most).even, Halves::of(most).odd))));
  for (int i = 0; i < kLevels; ++i)
    sums.figures[kAtLeast + i] += args.levels[i] <= 0 ? columns.end - columns.begin : above[i];
}

/// A plane of 8-bit codes goes a vector of bytes at a time.
bool takes_bytes(const SurveyArgs& args, const Rect& area) {
  return args.kept_bytes() == 1 && area.width() >= kByteLanes + 2;
}

void add_bytes(const SurveyArgs& args, const Rect& strip, Sums& sums) {
  const Rect inner = strip.intersection(args.inner());
  for (int y = strip.top; y < strip.bottom; ++y) {
    if (inner.has_row(y)) add_byte_laplacian(args.plane(), y, {inner.left, inner.right}, sums);
    add_byte_row(args, y, {strip.left, strip.right}, sums);
  }
}
#endif

void add_byte_bins(const SurveyArgs& args, const Rect& area, Sums& sums) {
  // Neighbours are often equal, and would wait for each other's count.
  std::array<std::array<std::uint32_t, 256>, 4> counts{};
  for (int y = area.top; y < area.bottom; ++y) {
    const std::uint8_t* row = args.plane().row(y);
    for (int x = area.left; x < area.right; ++x) ++counts[x & 3][row[x]];
  }
  for (int code = 0; code < 256; ++code) {
    for (const auto& count : counts) sums.bins[args.signals.bin(code, args.bins)] += count[code];
  }
}

/// From the signals that were just kept, so that one loop serves every format. The loops are plain
/// enough for the compiler to vectorise. `Sum` holds kStripRows signals.
template <typename Signal, typename Sum>
void add_cells(const SurveyArgs& args, const Rect& strip, Sums& sums) {
  constexpr int kColumns = 1024;
  const Thumbnail& thumbnail = args.thumbnail;
  const Plane& previous = (args.previous.exists() ? args.previous : args.kept).signals;
  for (int row = thumbnail.down.cell(strip.top); row <= thumbnail.down.cell(strip.bottom - 1);
       ++row) {
    for (int left = strip.left; left < strip.right; left += kColumns) {
      const Rect part = strip.intersection(
          {left, thumbnail.down.edge(row), left + kColumns, thumbnail.down.edge(row + 1)});
      const int width = part.width();
      std::array<Sum, kColumns> signals;
      std::array<Sum, kColumns> motion;
      std::fill_n(signals.begin(), width, 0);
      std::fill_n(motion.begin(), width, 0);
      for (int y = part.top; y < part.bottom; ++y) {
        const auto* now = reinterpret_cast<const Signal*>(args.kept.signals.row(y)) + left;
        const auto* then = reinterpret_cast<const Signal*>(previous.row(y)) + left;
        for (int i = 0; i < width; ++i) {
          const Signal own = now[i];
          const Signal other = then[i];
          signals[i] += own;
          motion[i] += static_cast<Signal>(std::max(own, other) - std::min(own, other));
        }
      }
      for (int x = left; x < part.right;) {
        const int column = thumbnail.across.cell(x);
        const int end = std::min(thumbnail.across.edge(column + 1), part.right);
        std::uint64_t* cell = &sums.cells[2 * (row * Thumbnail::kColumns + column)];
        cell[0] =
            std::accumulate(signals.data() + (x - left), signals.data() + (end - left), cell[0]);
        cell[1] =
            std::accumulate(motion.data() + (x - left), motion.data() + (end - left), cell[1]);
        x = end;
      }
    }
  }
}

/// The profiles share their array with figures of another type.
HWY_INLINE void add_to_line(std::uint8_t* lines, int line, std::uint32_t sum) {
  std::uint32_t old = 0;
  std::memcpy(&old, lines + line * sizeof old, sizeof old);
  sum += old;
  std::memcpy(lines + line * sizeof sum, &sum, sizeof sum);
}

/// Only the columns' sums are shared between threads.
template <typename Signal>
void add_profiles(const SurveyArgs& args, const Rect& strip, std::mutex& adding) {
  constexpr int kRun = Thumbnail::kRowRun;
  const Thumbnail thumbnail = args.thumbnail;
  auto* lines = reinterpret_cast<std::uint8_t*>(args.figures + args.first_line());
  const int step = (thumbnail.summed_columns.mask + 1) * kRun;
  int first = strip.left / kRun * kRun;
  while (!thumbnail.summed_columns.has(first)) first += kRun;
  const int left = strip.left;
  const int right = strip.right;
  for (int y = strip.top; y < strip.bottom; ++y) {
    const auto* row = reinterpret_cast<const Signal*>(args.kept.signals.row(y));
    std::uint32_t sum = 0;
    for (int x = first; x < right; x += step) {
      sum = x >= left && x + kRun <= right
                ? std::accumulate(row + x, row + x + kRun, sum)
                : std::accumulate(row + std::max(x, left), row + std::min(x + kRun, right), sum);
    }
    add_to_line(lines, thumbnail.row_line(y), sum);
    if (!thumbnail.summed_rows.has(y)) continue;
    const std::scoped_lock lock(adding);
    for (int x = left; x < right; ++x) add_to_line(lines, thumbnail.column_line(x), row[x]);
  }
}

template <typename Signal, typename Sum>
void add_thumbnail(const SurveyArgs& args, const Rect& strip, Sums& sums, std::mutex& adding) {
  add_cells<Signal, Sum>(args, strip, sums);
  add_profiles<Signal>(args, strip, adding);
}

void run_survey(const SurveyArgs& args, const Context& context) {
  const Rect& region = args.grid.region;
  const int bytes = args.kept_bytes();
  std::fill_n(args.figures, args.figure_count(), 0);
  for (int i = 0; args.colours != nullptr && i < Thumbnail::kCells; ++i)
    args.colours[i] = args.thumbnail.colour(args.image, i);
  std::mutex adding;
  for_each_band(context, region.height(), pixels_in(region) / 4, [&](int begin, int end) HWY_ATTR {
    const Rect band{region.left, region.top + begin, region.right, region.top + end};
    Sums sums;
    SpanSurveyor surveyor(args, sums);
    for (int zone = 0; zone < args.grid.count(); ++zone) {
      const Rect area = args.grid.zone(zone).intersection(band);
      if (area.empty()) continue;
      const bool as_bytes = takes_bytes(args, area);
      for (int y = area.top; y < area.bottom; y += kStripRows) {
        const Rect strip = area.intersection({area.left, y, area.right, y + kStripRows});
        as_bytes ? add_bytes(args, strip, sums) : surveyor.add(strip);
        if (bytes == 1) add_thumbnail<std::uint8_t, std::uint16_t>(args, strip, sums, adding);
        if (bytes == 2) add_thumbnail<std::uint16_t, std::uint32_t>(args, strip, sums, adding);
        if (bytes == 4) add_thumbnail<std::uint32_t, std::uint32_t>(args, strip, sums, adding);
      }
      if (as_bytes && args.bins != 0) add_byte_bins(args, area, sums);
      const std::scoped_lock lock(adding);
      args.figures[kFirstZone + 2 * zone] += std::exchange(sums.values, 0);
      args.figures[kFirstZone + 2 * zone + 1] += std::exchange(sums.motion, 0);
    }
    const std::scoped_lock lock(adding);
    for (int i = 0; i < kFirstZone; ++i)
      args.figures[i] = i < kMost ? args.figures[i] + sums.figures[i]
                                  : std::max(args.figures[i], sums.figures[i]);
    for (int i = 0; i < args.bins; ++i) args.figures[args.first_bin() + i] += sums.bins[i];
    std::uint64_t* cells = args.figures + args.first_cell();
    std::transform(sums.cells.begin(), sums.cells.end(), cells, cells, std::plus());
  });
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_survey);

void cpu::survey(const SurveyArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_survey)(args, context);
}

}  // namespace cudaops
#endif
