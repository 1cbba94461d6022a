// Blits. Rows are filtered kLanes at a time, and between the two passes each gets a lane,
// so that filtering across needs no shuffle, whatever the ratio.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/blit.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// kLanes x kLanes values, which are written by rows and read by columns.
template <typename T>
struct alignas(64) Square {
  T rows[kLanes][kLanes] = {};

#if HWY_TARGET == HWY_SCALAR
  template <typename Visit>
  HWY_INLINE void for_each_column(Visit visit) const {
    visit(0, load(rows[0]));
  }
#else
  /// Calls visit(index, vector). Loads do the moves between blocks of four lanes, at which shuffles
  /// are slow.
  template <typename Visit>
  HWY_INLINE void for_each_column(Visit visit) const {
    const Tag<T> tag;
    CUDAOPS_UNROLL
    for (int first = 0; first < kLanes; first += 4) {
      Lanes<T> blocks[4];
      CUDAOPS_UNROLL
      for (int i = 0; i < 4; ++i) blocks[i] = blocks_of_every_fourth_row(tag, i, first);
      const auto even_low = hn::InterleaveLower(tag, blocks[0], blocks[2]);
      const auto even_high = hn::InterleaveUpper(tag, blocks[0], blocks[2]);
      const auto odd_low = hn::InterleaveLower(tag, blocks[1], blocks[3]);
      const auto odd_high = hn::InterleaveUpper(tag, blocks[1], blocks[3]);
      visit(first, hn::InterleaveLower(tag, even_low, odd_low));
      visit(first + 1, hn::InterleaveUpper(tag, even_low, odd_low));
      visit(first + 2, hn::InterleaveLower(tag, even_high, odd_high));
      visit(first + 3, hn::InterleaveUpper(tag, even_high, odd_high));
    }
  }

 private:
  template <typename D>
  HWY_INLINE hn::Vec<D> blocks_of_every_fourth_row(D tag, int row, int column) const {
    constexpr int kCount = static_cast<int>(hn::MaxLanes(D()));
    if constexpr (kCount == 4) {
      return hn::LoadU(tag, &rows[row][column]);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, blocks_of_every_fourth_row(half, row + kCount / 2, column),
                         blocks_of_every_fourth_row(half, row, column));
    }
  }
#endif
};

/// From samples of kBytes to samples of kOutBytes. kTaps, unless it is 0, is the count of taps
/// across, which are then neighbours.
template <int kBytes, int kOutBytes, int kTaps>
class BandFilter {
 public:
  explicit BandFilter(const Sample& target) : target_(target) {}

  /// Makes up to kLanes rows from row `top`.
  HWY_NOINLINE void run(const Blit& whole, int top, int rows) {
    const Blit blit = whole;
    const Sample target = target_;
    int staged_begin = blit.begin_of(0);
    int staged_end = staged_begin;
    // Past its first `count` outputs, a word repeats the last. Masking `first` changes nothing, but
    // tells the compiler that it is aligned.
    const auto make_word = [&](int first, int count) CUDAOPS_LAMBDA {
      int outputs[kOutWord];
      CUDAOPS_UNROLL
      for (int i = 0; i < kOutWord; ++i) outputs[i] = (first & -kOutWord) | std::min(i, count - 1);
      for (const int end = blit.end_of(outputs[kOutWord - 1]); staged_end < end;
           staged_end += kRun) {
        if (staged_end + kRun - staged_begin > kStaged) {
          const int needed = std::clamp(blit.begin_of(first), staged_begin, staged_end);
          std::memmove(stage_, stage_ + (needed - staged_begin),
                       (staged_end - needed) * sizeof stage_[0]);
          staged_begin = needed;
        }
        filter_down(whole, top, rows, staged_end, staged_end - staged_begin);
      }
      return filter_across(blit, target, outputs, staged_begin);
    };
    for (int x = 0; x < blit.columns; x += kOutRun) {
      const int columns = std::min(kOutRun, blit.columns - x);
      int word = 0;
      for (; word < columns / kOutWord; ++word)
        store(make_word(x + word * kOutWord, kOutWord), words_.rows[word]);
      if (columns % kOutWord != 0)
        store(make_word(x + word * kOutWord, columns % kOutWord), words_.rows[word]);
      write({blit.dst.row(top) + x * blit.dst_step * kOutBytes, blit.dst.stride}, blit.dst_step,
            columns, rows);
    }
  }

 private:
  using Words = Lanes<std::uint32_t>;

  static constexpr int kInWord = 4 / kBytes;
  static constexpr int kOutWord = 4 / kOutBytes;
  /// The samples in a vector of words.
  static constexpr int kRun = kInWord * kLanes;
  static constexpr int kOutRun = kOutWord * kLanes;
  static constexpr int kStaged = BlitWindow::kSamples + kRun;

  /// Stages a run of source columns from x, at `place`.
  HWY_NOINLINE void filter_down(const Blit& blit, int top, int rows, int x, int place) {
    const Taps down = blit.down.from(top);
    const Plane src{blit.src.data + x * kBytes, blit.src.stride};
    // For the next band: these are too many rows for the processor's own prefetching.
    const int advance = down.firsts[rows] - down.firsts[0];
    for (int row = down.firsts[0]; row < down.firsts[rows]; ++row)
      prefetch_for_later(src.row(row), (advance + down.count) * src.stride);

    if (const int left = blit.src_end - x; left >= kRun) {
      add_rows(src, blit.sample, down, rows,
               [](const std::uint8_t* from) CUDAOPS_LAMBDA { return Groups<4>::load(from); });
    } else {
      add_rows(src, blit.sample, down, rows, [=](const std::uint8_t* from) CUDAOPS_LAMBDA {
        return Groups<4>::load_part(from, left * kBytes);
      });
    }
    CUDAOPS_UNROLL
    for (int i = 0; i < kInWord; ++i) {
      sums_[i].for_each_column([&](int word, Floats column) CUDAOPS_LAMBDA {
        store(column, stage_[place + word * kInWord + i]);
      });
    }
  }

  /// Codes stay where they lie in their word: a factor that is a power of two changes no rounding.
  template <typename Load>
  HWY_INLINE void add_rows(const Plane src, const Sample sample, const Taps down, int rows,
                           Load load_words) {
    constexpr int kBits = 8 * kBytes;
    const int shift = kBytes == 1 ? 0 : sample.shift;
    const int kept = kBytes == 1 ? 0xFF : sample.max_code() << shift;
    const float unit = 1 / static_cast<float>(1 << shift);
    for (int row = 0; row < rows; ++row) {
      Floats sums[kInWord];
      CUDAOPS_UNROLL
      for (Floats& sum : sums) sum = Splat(0.0F);
      const std::uint8_t* from = src.row(down.firsts[row]);
      const float* weight = down.weights_of(0) + row;
      for (int tap = 0; tap < down.count; ++tap, from += src.stride, weight += down.pitch) {
        const Words words = load_words(from).words[0];
        CUDAOPS_UNROLL
        for (int i = 0; i < kInWord - 1; ++i) {
          const Ints code = As<std::int32_t>(words) & Splat(kept << (kBits * i));
          sums[i] = MulAdd(Convert<float>(code), Splat(*weight), sums[i]);
        }
        Ints last = As<std::int32_t>(ShiftRight<32 - kBits>(words));
        if constexpr (kBytes != 1) last = last & Splat(kept);
        sums[kInWord - 1] = MulAdd(Convert<float>(last), Splat(*weight), sums[kInWord - 1]);
      }
      CUDAOPS_UNROLL
      for (int i = 0; i < kInWord; ++i) {
        const auto raised = static_cast<float>(i == kInWord - 1 ? 1 : 1 << (kBits * i));
        store(sums[i] * Splat(unit / raised), sums_[i].rows[row]);
      }
    }
  }

  /// One word of each row.
  HWY_INLINE Words filter_across(const Blit& blit, const Sample& target,
                                 const int (&outputs)[kOutWord], int staged_begin) const {
    Floats sums[kOutWord];
    const float* columns[kOutWord];
    std::ptrdiff_t steps[kOutWord];
    const float* weights = blit.across.weights_of(0);
    CUDAOPS_UNROLL
    for (int i = 0; i < kOutWord; ++i) {
      columns[i] = stage_[blit.first_tap(outputs[i]) - staged_begin];
      steps[i] = kTaps != 0 ? kLanes : blit.tap_step(outputs[i]) * kLanes;
      sums[i] = load(columns[i]) * Splat(weights[outputs[i]]);
    }
    for (int tap = 1; tap < (kTaps != 0 ? kTaps : blit.across.count); ++tap) {
      weights += blit.across.pitch;
      CUDAOPS_UNROLL
      for (int i = 0; i < kOutWord; ++i) {
        columns[i] += steps[i];
        sums[i] = MulAdd(load(columns[i]), Splat(weights[outputs[i]]), sums[i]);
      }
    }
    Words words = Splat(0U);
    CUDAOPS_UNROLL
    for (int i = 0; i < kOutWord; ++i) {
      const Ints code = nearest_code(MulAdd(sums[i], Splat(blit.gain), Splat(blit.lift)), target);
      words = words | hn::ShiftLeftSame(As<std::uint32_t>(code), 8 * kOutBytes * i);
    }
    return kOutBytes == 1 ? words : hn::ShiftLeftSame(words, target.shift);
  }

  HWY_INLINE void write(const Plane to, int step, int columns, int rows) const {
    if (step == 1 && columns == kOutRun && rows == kLanes) {
      return words_.for_each_column([&](int row, Words words)
                                        CUDAOPS_LAMBDA { store_bytes(words, to.row(row)); });
    }
    Square<std::uint32_t> whole;
    words_.for_each_column([&](int row, Words words)
                               CUDAOPS_LAMBDA { store(words, whole.rows[row]); });
    for (int row = 0; row < rows; ++row) {
      const auto* from = reinterpret_cast<const std::uint8_t*>(whole.rows[row]);
      std::uint8_t* place = to.row(row);
      for (int i = 0; i < columns; ++i, place += step * kOutBytes)
        std::memcpy(place, from + i * kOutBytes, kOutBytes);
    }
  }

  alignas(64) float stage_[kStaged][kLanes];  ///< Source columns, filtered down.
  Square<float> sums_[kInWord];               ///< For each place in a word: rows, then words.
  Square<std::uint32_t> words_;               ///< The results: words, then rows.
  Sample target_;
};

template <int kBytes, int kOutBytes, int kTaps>
void filter_rows(const Blit& blit, const Sample& target, int top, int bottom) {
  BandFilter<kBytes, kOutBytes, kTaps> filter(target);
  for (int y = top; y < bottom; y += kLanes) filter.run(blit, y, std::min(kLanes, bottom - y));
}

bool reads_one_component(const Blit& blit) {
  for (int x = 0; x < std::min(blit.columns, kComponents); ++x) {
    if (blit.tap_step(x) != 1) return false;
  }
  return true;
}

/// Of each blit, the share from begin / whole to end / whole.
void blit_share(const BlitArgs& args, int begin, int end, int whole) {
  constexpr std::array kByBytes{filter_rows<1, 1, 0>, filter_rows<1, 2, 0>, filter_rows<2, 1, 0>,
                                filter_rows<2, 2, 0>};
  for (const Blit& blit : args.blits) {
    const int bands = divide_up(blit.rows, kLanes);
    const int top = bands * begin / whole * kLanes;
    const int bottom = std::min(bands * end / whole * kLanes, blit.rows);
    if (blit.is_copy()) {
      for (int y = top; y < bottom; ++y)
        std::memcpy(blit.dst.row(y), blit.src.row(y), blit.columns);
    } else if (blit.across.count == 4 && blit.sample.bytes + args.sample.bytes == 2 &&
               reads_one_component(blit)) {
      // Catmull-Rom when it enlarges, in a fifth less time.
      filter_rows<1, 1, 4>(blit, args.sample, top, bottom);
    } else {
      kByBytes[2 * blit.sample.bytes + args.sample.bytes - 3](blit, args.sample, top, bottom);
    }
  }
}

}  // namespace

void run_blit(const BlitArgs& args, const Context& context) {
  std::int64_t cost = 0;
  int most_bands = 0;
  for (const Blit& blit : args.blits) {
    const std::int64_t columns = blit.columns + (blit.src_end - blit.src_begin);
    cost += columns * blit.rows * std::max(blit.down.count, 1) / 4;
    most_bands = std::max(most_bands, divide_up(blit.rows, kLanes));
  }
  for_each_band(context, most_bands, cost,
                [&](int begin, int end) HWY_ATTR { blit_share(args, begin, end, most_bands); });
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
