// Filling patches. Rows are filtered kLanes at a time, and between the two passes each gets a lane,
// so that filtering across needs no shuffle, whatever the ratio.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/patches.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/bytes-inl.h"
#include "cpu/kernels.h"
#include "cpu/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// For samples of kBytes.
template <int kBytes>
class BandFilter {
 public:
  explicit BandFilter(const Sample& sample) : sample_(sample) {}

  /// Makes up to kLanes rows from row `top`. Constants spare much of the work on each word's
  /// places.
  template <int kGroupShift>
  HWY_NOINLINE void run(const Patch& whole, int top, int rows) {
    Patch patch = whole;
    patch.group_shift = kGroupShift;
    const Sample sample = sample_;
    int staged_begin = patch.first_tap(0);
    int staged_end = staged_begin;
    // Past its first `count` outputs, a word repeats the last. Masking `first` changes nothing, but
    // tells the compiler that it is aligned.
    const auto make_word = [&](int first, int count) CUDAOPS_LAMBDA {
      int outputs[kInWord];
      CUDAOPS_UNROLL
      for (int i = 0; i < kInWord; ++i) outputs[i] = (first & -kInWord) | std::min(i, count - 1);
      const int end =
          patch.first_tap(outputs[kInWord - 1]) + ((patch.across.count - 1) << kGroupShift) + 1;
      for (; staged_end < end; staged_end += kRun) {
        if (staged_end + kRun - staged_begin > kStaged) {
          const int needed = patch.first_tap(first);
          std::memmove(stage_, stage_[needed - staged_begin],
                       (staged_end - needed) * sizeof stage_[0]);
          staged_begin = needed;
        }
        filter_down(whole, top, rows, staged_end, staged_end - staged_begin);
      }
      return filter_across(patch, sample, outputs, staged_begin);
    };
    for (int x = 0; x < patch.columns; x += kRun) {
      const int columns = std::min(kRun, patch.columns - x);
      int word = 0;
      for (; word < columns / kInWord; ++word)
        store(make_word(x + word * kInWord, kInWord), words_.rows[word]);
      if (columns % kInWord != 0)
        store(make_word(x + word * kInWord, columns % kInWord), words_.rows[word]);
      write({patch.dst.row(top) + x * kBytes, patch.dst.stride}, columns, rows);
    }
  }

 private:
  using Words = Lanes<std::uint32_t>;

  static constexpr int kInWord = 4 / kBytes;
  /// The columns in a vector of words.
  static constexpr int kRun = kInWord * kLanes;
  /// Holds the taps of a word, and a run.
  static constexpr int kStaged = 256;
  static_assert(2 * (Scaling::kMostTapsAcross + 2 * Scaling::kMostShrinkAcross) + kRun <= kStaged);

  /// Stages a run of source columns from x, at `place`.
  HWY_NOINLINE void filter_down(const Patch& patch, int top, int rows, int x, int place) {
    const Taps down = patch.down.from(top);
    const Plane src{patch.src.data + x * kBytes, patch.src.stride};
    // For the next band: these are too many rows for the processor's own prefetching.
    const int advance = down.firsts[rows] - down.firsts[0];
    for (int row = down.firsts[0]; row < down.firsts[rows]; ++row)
      prefetch_for_later(src.row(row), (advance + down.count) * src.stride);

    if (const int left = patch.src_end - x; left >= kRun) {
      add_rows(src, down, rows,
               [](const std::uint8_t* from) CUDAOPS_LAMBDA { return Groups<4>::load(from); });
    } else {
      add_rows(src, down, rows, [=](const std::uint8_t* from) CUDAOPS_LAMBDA {
        std::uint8_t padded[4 * kLanes] = {};
        std::memcpy(padded, from, static_cast<std::size_t>(left) % kRun * kBytes);
        return Groups<4>::load(padded);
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
  HWY_INLINE void add_rows(const Plane src, const Taps down, int rows, Load load_words) {
    constexpr int kBits = 8 * kBytes;
    const int shift = kBytes == 1 ? 0 : sample_.shift;
    const int kept = kBytes == 1 ? 0xFF : sample_.max_code() << shift;
    const float unit = 1 / static_cast<float>(1 << shift);
    for (int row = 0; row < rows; ++row) {
      Floats sums[kInWord];
      CUDAOPS_UNROLL
      for (Floats& sum : sums) sum = Splat(0.0F);
      const std::uint8_t* from = src.row(down.firsts[row]);
      const float* weight = down.weights + row;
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
  HWY_INLINE Words filter_across(const Patch& patch, const Sample& sample,
                                 const int (&outputs)[kInWord], int staged_begin) const {
    Floats sums[kInWord];
    const float* columns[kInWord];
    CUDAOPS_UNROLL
    for (int i = 0; i < kInWord; ++i) {
      sums[i] = Splat(0.0F);
      columns[i] = stage_[patch.first_tap(outputs[i]) - staged_begin];
    }
    const float* weights = patch.across.weights;
    const std::ptrdiff_t step = kLanes << patch.group_shift;
    for (std::ptrdiff_t at = 0; at != patch.across.count * step; at += step) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kInWord; ++i) {
        const Floats weight = Splat(weights[outputs[i] >> patch.group_shift]);
        sums[i] = MulAdd(load(columns[i] + at), weight, sums[i]);
      }
      weights += patch.across.pitch;
    }
    Words words = Splat(0U);
    CUDAOPS_UNROLL
    for (int i = 0; i < kInWord; ++i) {
      words = words | hn::ShiftLeftSame(As<std::uint32_t>(round_filtered(sums[i], sample)),
                                        8 * kBytes * i + (kBytes == 1 ? 0 : sample.shift));
    }
    return words;
  }

  HWY_INLINE void write(const Plane to, int columns, int rows) const {
    if (columns == kRun && rows == kLanes) {
      return words_.for_each_column([&](int row, Words words)
                                        CUDAOPS_LAMBDA { store_bytes(words, to.row(row)); });
    }
    Square<std::uint32_t> whole;
    words_.for_each_column([&](int row, Words words)
                               CUDAOPS_LAMBDA { store(words, whole.rows[row]); });
    for (int row = 0; row < rows; ++row)
      std::memcpy(to.row(row), whole.rows[row], static_cast<std::size_t>(columns) * kBytes);
  }

  alignas(64) float stage_[kStaged][kLanes];  ///< Source columns, filtered down.
  Square<float> sums_[kInWord];               ///< For each place in a word: rows, then words.
  Square<std::uint32_t> words_;               ///< The results: words, then rows.
  Sample sample_;
};

/// Of each patch, the share from begin / whole to end / whole.
template <int kBytes>
void fill_share(const PatchArgs& args, int begin, int end, int whole) {
  BandFilter<kBytes> filter(args.sample);
  for (const Patch& patch : args.patches) {
    const int bands = divide_up(patch.rows, kLanes);
    const int top = bands * begin / whole * kLanes;
    const int bottom = std::min(bands * end / whole * kLanes, patch.rows);
    if (patch.is_copy()) {
      const std::size_t bytes = static_cast<std::size_t>(patch.columns) * kBytes;
      for (int y = top; y < bottom; ++y) std::memcpy(patch.dst.row(y), patch.src.row(y), bytes);
    } else {
      for (int y = top; y < bottom; y += kLanes) {
        const int rows = std::min(kLanes, bottom - y);
        patch.group_shift == 0 ? filter.template run<0>(patch, y, rows)
                               : filter.template run<1>(patch, y, rows);
      }
    }
  }
}

void run_fill_patches(const PatchArgs& args, const Context& context) {
  std::int64_t cost = 0;
  int most_bands = 0;
  for (const Patch& patch : args.patches) {
    const std::int64_t columns = patch.columns + (patch.src_end - patch.src_begin);
    cost += columns * patch.rows * std::max(patch.down.count, 1) / 4;
    most_bands = std::max(most_bands, divide_up(patch.rows, kLanes));
  }
  for_each_band(context, most_bands, cost, [&](int begin, int end) HWY_ATTR {
    (args.sample.bytes == 1 ? fill_share<1> : fill_share<2>)(args, begin, end, most_bands);
  });
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_fill_patches);

void cpu::fill_patches(const PatchArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_fill_patches)(args, context);
}

}  // namespace cudaops
#endif
