// A few neighbouring bytes of a row, moved in one access where that is possible.
#pragma once

#include "cuda/lanes.cuh"

namespace cudaops::cuda {

template <int kBytes>
using Access = std::conditional_t<
    kBytes >= 16, uint4,
    std::conditional_t<
        kBytes == 8, uint2,
        std::conditional_t<kBytes % 4 == 0, std::uint32_t,
                           std::conditional_t<kBytes == 2, std::uint16_t, std::uint8_t>>>>;

CUDAOPS_FORMULA constexpr unsigned low_bits(int count) {
  return count >= 32 ? ~0U : (1U << count) - 1;
}

/// from + count * step in one instruction. Left to itself the compiler takes up to six.
CUDAOPS_FORMULA std::uint8_t* advance(std::uint8_t* from, int count, int step) {
  std::uint8_t* to;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(to) : "r"(count), "r"(step), "l"(from));
  __builtin_assume(__isGlobal(to));
  return to;
}

/// __byte_perm, less the masking that it does on a selector that is not a constant.
CUDAOPS_FORMULA std::uint32_t permute(std::uint32_t low, std::uint32_t high,
                                      std::uint32_t selector) {
  std::uint32_t result;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
  return result;
}

/// Strides fit an int.
CUDAOPS_FORMULA std::uint8_t* address_in(const Plane& plane, int y, int byte) {
  return advance(plane.data + byte, y, static_cast<int>(plane.stride));
}

/// The bits from `begin` up to `end`, each held to 0..count.
template <typename Index>
CUDAOPS_FORMULA unsigned bits_between(Index begin, Index end, int count) {
  const auto below = [&](Index edge) {
    return (1U << static_cast<int>(min(max(edge, Index{0}), static_cast<Index>(count)))) - 1;
  };
  return below(end) & ~below(begin);
}

/// kUnits units of kUnitBytes, each aligned to its own size. Unit i may be accessed if bit
/// `i * kBitsPerUnit` of `valid` is set; the others read as zero.
template <int kUnits, int kUnitBytes, int kBitsPerUnit = 1>
struct RowPiece {
  static constexpr int kBytes = kUnits * kUnitBytes;
  static constexpr int kWords = divide_up(kBytes, 4);
  using Whole = Access<kBytes>;
  using Unit = Access<kUnitBytes>;

  std::uint32_t words[kWords];

  /// `is_known_whole` is a constant that spares the test.
  CUDAOPS_FORMULA void load(const std::uint8_t* from, unsigned valid, bool is_known_whole = false) {
    if (is_known_whole || is_whole(from, valid)) {
      load_whole(from);
    } else if constexpr (kUnitBytes < 4) {
      *this = load_apart(from, valid);
    } else {
      gather(from, kUnitBytes, valid);
    }
  }

  /// All units, from an address that is aligned to Whole.
  CUDAOPS_FORMULA void load_whole(const std::uint8_t* from) {
    CUDAOPS_UNROLL
    for (int i = 0; i < kBytes; i += sizeof(Whole)) {
      put(i, *reinterpret_cast<const Whole*>(from + i));
    }
  }

  /// Loads units that lie `step` bytes apart.
  CUDAOPS_FORMULA void gather(const std::uint8_t* from, std::ptrdiff_t step, unsigned valid) {
    CUDAOPS_UNROLL
    for (std::uint32_t& word : words) word = 0;
    CUDAOPS_UNROLL
    for (int i = 0; i < kUnits; ++i) {
      if (!has(valid, i)) continue;
      const Unit unit = *reinterpret_cast<const Unit*>(from + i * step);
      if constexpr (kUnitBytes < 4) {
        words[i * kUnitBytes / 4] |= std::uint32_t{unit} << (i * kUnitBytes % 4 * 8);
      } else {
        put(i * kUnitBytes, unit);
      }
    }
  }

  CUDAOPS_FORMULA void store(std::uint8_t* to, unsigned valid, bool is_known_whole = false) const {
    if (is_known_whole || is_whole(to, valid)) {
      CUDAOPS_UNROLL
      for (int i = 0; i < kBytes; i += sizeof(Whole)) {
        *reinterpret_cast<Whole*>(to + i) = get<Whole>(i);
      }
    } else if constexpr (kUnitBytes < 4) {
      store_apart(*this, to, valid);
    } else {
      scatter(to, valid);
    }
  }

  /// Sample `index`, of 1 or 2 bytes, as a biased code.
  template <int kSampleBytes>
  CUDAOPS_FORMULA float code(int index) const {
    const int byte = index * kSampleBytes % 4;
    const int selector = kSampleBytes == 1 ? 0x7440 + byte : 0x7410 + 0x11 * byte;
    return As<float>(__byte_perm(words[index * kSampleBytes / 4], kCodeBiasBits, selector));
  }

  /// The code in 16-bit sample `index`, with no bias.
  CUDAOPS_FORMULA int wide_code(int index, const Sample& sample) const {
    return static_cast<int>(words[index / 2] >> (index % 2 * 16 + sample.shift)) &
           sample.max_code();
  }

  /// Replaces a sample with the low bits of `bits`, if `wanted`.
  template <int kSampleBytes>
  CUDAOPS_FORMULA void set(int index, std::uint32_t bits, bool wanted = true) {
    const int shift = index * kSampleBytes % 4 * 4;
    const unsigned field = low_bits(4 * kSampleBytes) << shift;
    std::uint32_t& word = words[index * kSampleBytes / 4];
    word = Select(wanted, __byte_perm(word, bits, (0x3210 & ~field) | ((0x54 << shift) & field)),
                  word);
  }

  template <typename T>
  CUDAOPS_FORMULA T get(int byte) const {
    if constexpr (sizeof(T) < 4) {
      return static_cast<T>(words[byte / 4] >> (byte % 4 * 8));
    } else {
      T value;
      memcpy(&value, words + byte / 4, sizeof value);
      return value;
    }
  }

 private:
  // Inline, these long and rare paths would be predicated, and so cost time when they are not
  // taken.
  __device__ __noinline__ static RowPiece load_apart(const std::uint8_t* from, unsigned valid) {
    RowPiece piece;
    piece.gather(from, kUnitBytes, valid);
    return piece;
  }

  __device__ __noinline__ static void store_apart(RowPiece piece, std::uint8_t* to,
                                                  unsigned valid) {
    piece.scatter(to, valid);
  }

  CUDAOPS_FORMULA void scatter(std::uint8_t* to, unsigned valid) const {
    CUDAOPS_UNROLL
    for (int i = 0; i < kUnits; ++i) {
      if (has(valid, i)) reinterpret_cast<Unit*>(to)[i] = get<Unit>(i * kUnitBytes);
    }
  }

  CUDAOPS_FORMULA static bool has(unsigned valid, int unit) {
    return (valid >> (unit * kBitsPerUnit) & 1) != 0;
  }

  CUDAOPS_FORMULA static bool is_whole(const std::uint8_t* address, unsigned valid) {
    return valid == low_bits(kUnits * kBitsPerUnit) &&
           (kUnits == 1 || reinterpret_cast<std::uintptr_t>(address) % sizeof(Whole) == 0);
  }

  template <typename T>
  CUDAOPS_FORMULA void put(int byte, T value) {
    if constexpr (sizeof(T) < 4) {
      words[byte / 4] = value;
    } else {
      memcpy(words + byte / 4, &value, sizeof value);
    }
  }
};

}  // namespace cudaops::cuda
