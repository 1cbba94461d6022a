// Hiding parts of a frame: first the means of the blocks that are needed, then the samples.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/redact.cc"
#include <hwy/foreach_target.h>

#include <bit>
#include <utility>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Writes the means of blocks [begin, end) in one row of blocks.
template <int kBytes>
void average_run(const RedactArgs& args, const RedactPlane& plane, int block_row, int begin,
                 int end) {
  // Whole groups, whatever their lanes.
  constexpr int kSamples = 12 * kSpan;
  const Sample sample = args.sample;
  const Rect part = plane.part(args.pixels_of({begin, block_row, end, block_row + 1}));
  const int lanes = plane.lanes;
  const int block_width = args.block >> plane.shift.x;
  float* means = args.means + plane.first_mean +
                 (std::ptrdiff_t{block_row} * args.block_columns + begin) * lanes;
  std::array<std::uint64_t, kComponents> sums{};
  int summed = 0;
  alignas(64) std::int32_t columns[kSamples];
  for (int first = part.left; first < part.right; first += kSamples / lanes) {
    const int groups = std::min(kSamples / lanes, part.right - first);
    std::fill_n(columns, divide_up(groups * lanes, kLanes) * kLanes, 0);
    for (int y = part.top; y < part.bottom; ++y) {
      const std::ptrdiff_t stride = plane.src.stride;
      const auto add = [&](std::ptrdiff_t offset, std::uint8_t*,
                           const std::uint8_t* from) CUDAOPS_LAMBDA {
        prefetch(from, stride, 1);
        std::int32_t* column = columns + offset / kBytes;
        store(load(column) + unbias_code(Groups<kBytes>::load(from).code(0, sample)), column);
      };
      for_each_piece<Groups<kBytes>::kBytes>(groups * lanes * kBytes, add, nullptr,
                                             plane.src.row(y) + first * lanes * kBytes);
    }
    for (int group = 0; group < groups;) {
      const int taken = std::min(block_width - summed, groups - group);
      for (int lane = 0; lane < lanes; ++lane) {
        std::uint64_t sum = sums[lane];
        for (int i = group; i < group + taken; ++i) sum += columns[i * lanes + lane];
        sums[lane] = sum;
      }
      group += taken;
      summed += taken;
      if (summed < block_width && first + group < part.right) break;
      const auto count = static_cast<std::uint64_t>(std::exchange(summed, 0)) * part.height();
      for (int lane = 0; lane < lanes; ++lane)
        *means++ = mean_of(std::exchange(sums[lane], 0), count);
    }
  }
}

template <int kBytes>
void average_rows(const RedactArgs& args, int begin, int end) {
  constexpr int kMostBlocks = 4096;
  const Rect all = args.blocks_for(args.area);
  const int reach = args.reach() * args.block;
  for (int row = begin; row < end; ++row) {
    // At each block, the furthest end of the runs that begin there.
    std::array<std::uint16_t, kMostBlocks + 1> ends;
    std::fill(&ends[all.left], &ends[all.right] + 1, 0);
    if (args.coverage != nullptr) ends[all.left] = all.right;
    for (const Box& box : args.boxes) {
      if (box.top >= (row + 1) * args.block + reach || box.bottom <= row * args.block - reach)
        continue;
      const Rect blocks = args.blocks_for(box.rect());
      ends[blocks.left] = std::max<int>(ends[blocks.left], blocks.right);
    }
    for (int first = all.left; first < all.right; ++first) {
      int last = ends[first];
      if (last == 0) continue;
      for (int next = first; next <= last; ++next) last = std::max<int>(last, ends[next]);
      for (int i = 0; i < args.plane_count; ++i)
        average_run<kBytes>(args, args.planes[i], row, first, last);
      first = last;
    }
  }
}

/// Up to kSpan samples of each row of a plane's band.
template <int kBytes>
class BandRedactor {
 public:
  BandRedactor(const RedactArgs& args, const RedactPlane& plane) : args_(args), plane_(plane) {}

  /// `boxes` holds all that reach the band.
  void hide(int band, Range groups, std::span<const Box> boxes) {
    std::uint32_t rows = find_hidden(band, groups, boxes);
    if (rows == 0) return;
    prepare_columns();
    for (; rows != 0; rows &= rows - 1) {
      const int row = std::countr_zero(rows);
      if (args_.style == Style::kBlur) {
        blur_row(band, row);
        continue;
      }
      const Span<float>& codes = args_.style == Style::kFill ? lines_[0] : block_line(band, row);
      write_row(band, row, [&](int i) CUDAOPS_LAMBDA { return load(codes.at(i)); });
    }
  }

 private:
  static constexpr int kNoLine = INT32_MIN;

  /// Narrows the span to the groups that have hidden samples, and returns the rows that do.
  std::uint32_t find_hidden(int band, Range groups, std::span<const Box> boxes) {
    std::array<std::uint32_t, kSpan> bits{};
    const int shift = plane_.shift.x;
    bool is_touched = args_.coverage != nullptr;
    for (int g = groups.begin; is_touched && g < groups.end; ++g)
      bits[g - groups.begin] = args_.covered(plane_, g, band);
    for (const Box& box : boxes) {
      const int begin = std::max(box.left >> shift, groups.begin) - groups.begin;
      const int end = std::min(((box.right - 1) >> shift) + 1, groups.end) - groups.begin;
      if (begin >= end) continue;
      const std::uint32_t rows = plane_.rows_covering(box.top, box.bottom, band);
      for (int i = begin; i < end; ++i) bits[i] |= rows;
      is_touched = true;
    }
    if (!is_touched) return 0;
    int begin = 0;
    int end = groups.end - groups.begin;
    while (begin < end && bits[begin] == 0) ++begin;
    while (begin < end && bits[end - 1] == 0) --end;
    groups_ = {groups.begin + begin, groups.begin + end};
    count_ = 0;
    std::uint32_t rows = 0;
    for (int i = begin; i < end; ++i) {
      rows |= bits[i];
      for (int lane = 0; lane < plane_.lanes; ++lane)
        *hidden_.at(count_++) = (plane_.own_lanes >> lane & 1) != 0 ? bits[i] : 0;
    }
    return rows;
  }

  void prepare_columns() {
    line_numbers_.fill(kNoLine);
    const int size = args_.block >> plane_.shift.x;
    const int lanes = plane_.lanes;
    for (int group = groups_.begin, i = 0; group < groups_.end; ++group) {
      const SplineTaps taps = args_.style == Style::kBlur
                                  ? SplineTaps::at(group, size).within(args_.block_columns)
                                  : SplineTaps{};
      for (int lane = 0; lane < lanes; ++lane, ++i) {
        if (args_.style == Style::kFill) {
          *lines_[0].at(i) = kCodeBias + static_cast<float>(plane_.fill[lane]);
        } else if (args_.style == Style::kPixelate) {
          *taps_.at(i) = group / size * lanes + lane;
        } else {
          *taps_.at(i) = taps.first * lanes + lane;
          for (int k = 0; k < 4; ++k) *weights_[k].at(i) = taps.weights[k];
        }
      }
    }
  }

  const float* means_in_row(int block_row) const {
    return args_.means + plane_.first_mean +
           std::ptrdiff_t{std::clamp(block_row, 0, args_.block_rows - 1)} * args_.block_columns *
               plane_.lanes;
  }

  const Span<float>& block_line(int band, int row) {
    const int number = (band * kBandRows + row) / (args_.block >> plane_.shift.y);
    if (std::exchange(line_numbers_[0], number) == number) return lines_[0];
    const float* means = means_in_row(number);
    for (int i = 0; i < count_; i += kLanes)
      store(nearest_biased_code(Gather(means, load(taps_.at(i)))), lines_[0].at(i));
    return lines_[0];
  }

  /// A row of means, spread along the span.
  const float* spline_line(int number) {
    Span<float>& line = lines_[number & 3];
    if (std::exchange(line_numbers_[number & 3], number) == number) return line.at(0);
    const float* means = means_in_row(number);
    for (int i = 0; i < count_; i += kLanes) {
      Floats weights[4];
      Floats values[4];
      CUDAOPS_UNROLL
      for (int k = 0; k < 4; ++k) {
        weights[k] = load(weights_[k].at(i));
        values[k] = Gather(means + k * plane_.lanes, load(taps_.at(i)));
      }
      store(spline(weights, values), line.at(i));
    }
    return line.at(0);
  }

  void blur_row(int band, int row) {
    const SplineTaps taps = SplineTaps::at(band * kBandRows + row, args_.block >> plane_.shift.y);
    const float* lines[4];
    for (int k = 0; k < 4; ++k) lines[k] = spline_line(taps.first + k);
    const Floats weights[4] = {Splat(taps.weights[0]), Splat(taps.weights[1]),
                               Splat(taps.weights[2]), Splat(taps.weights[3])};
    write_row(band, row, [&](int i) CUDAOPS_LAMBDA {
      const Floats values[4] = {load(lines[0] + i), load(lines[1] + i), load(lines[2] + i),
                                load(lines[3] + i)};
      return nearest_biased_code(spline(weights, values));
    });
  }

  template <typename CodeAt>
  HWY_INLINE void write_row(int band, int row, CodeAt code_at) {
    const Sample sample = args_.sample;
    const std::ptrdiff_t ahead = 4 * plane_.dst.stride;
    const auto bit = Splat(1U << row);
    const std::uint32_t* hidden = hidden_.at(0);
    const auto write = [&](std::ptrdiff_t offset, std::uint8_t* to,
                           const std::uint8_t* from) CUDAOPS_LAMBDA {
      const auto i = static_cast<int>(offset / kBytes);
      prefetch(from, ahead, 1);
      auto samples = Groups<kBytes>::load(from);
      samples.set_code(0, sample, code_at(i), hn::TestBit(load(hidden + i), bit));
      samples.store(to);
    };
    std::uint8_t* start =
        plane_.dst.row(band * kBandRows + row) + groups_.begin * plane_.lanes * kBytes;
    for_each_piece<Groups<kBytes>::kBytes>(count_ * kBytes, write, start, start);
  }

  const RedactArgs& args_;
  const RedactPlane& plane_;
  Range groups_{};
  int count_ = 0;  ///< Samples in those.
  Span<std::uint32_t> hidden_;
  Span<std::int32_t> taps_;  ///< The first mean that each takes.
  Span<float> weights_[4];
  Span<float> lines_[4];
  std::array<int, 4> line_numbers_{};
};

template <int kBytes>
void hide_bands(const RedactArgs& args, const RedactPlane& plane, const Rect& part, int begin,
                int end) {
  BandRedactor<kBytes> redactor(args, plane);
  std::array<Box, kMaxBoxes> near;
  const int rows = kBandRows << plane.shift.y;
  for (int band = begin; band < end; ++band) {
    const auto reaches = [&](const Box& box) {
      return box.top < (band + 1) * rows && box.bottom > band * rows;
    };
    const std::span boxes(near.begin(),
                          std::ranges::copy_if(args.boxes, near.begin(), reaches).out);
    if (boxes.empty() && args.coverage == nullptr) continue;
    const int step = kSpan / plane.lanes;
    for (int group = part.left; group < part.right; group += step)
      redactor.hide(band, {group, std::min(group + step, part.right)}, boxes);
  }
}

}  // namespace

void run_redact(const RedactArgs& args, const Context& context) {
  const bool is_wide = args.sample.bytes == 2;
  std::int64_t cost = args.coverage != nullptr ? pixels_in(args.area) : 0;
  for (const Box& box : args.boxes) cost += pixels_in(box.rect());
  if (args.style != Style::kFill) {
    const Rect blocks = args.blocks_for(args.area);
    for_each_band(context, blocks.height(), cost, [&](int begin, int end) {
      (is_wide ? average_rows<2> : average_rows<1>)(args, blocks.top + begin, blocks.top + end);
    });
  }
  for (const RedactPlane& plane : std::span(args.planes).first(args.plane_count)) {
    const Rect part = plane.part(args.area);
    const int first = part.top / kBandRows;
    for_each_band(context, bands_in(part.bottom) - first, cost / 2, [&](int begin, int end) {
      (is_wide ? hide_bands<2> : hide_bands<1>)(args, plane, part, first + begin, first + end);
    });
  }
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
