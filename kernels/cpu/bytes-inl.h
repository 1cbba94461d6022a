// Vector access to rows of bytes that have no alignment and no padding to rely on.

template <typename T>
HWY_INLINE Lanes<T> load_bytes(const std::uint8_t* from) {
  Lanes<T> lanes;
  std::memcpy(&lanes.raw, from, sizeof lanes.raw);
  return lanes;
}

template <typename V>
HWY_INLINE void store_bytes(V lanes, std::uint8_t* to) {
  std::memcpy(to, &lanes.raw, sizeof lanes.raw);
}

/// The even and the odd ones of two vectors' worth of words.
template <typename T>
HWY_INLINE void load_pairs(const T* from, Lanes<T>& even, Lanes<T>& odd) {
#if HWY_TARGET == HWY_AVX2
  // Loads do the moves between halves of a vector, at which shuffles are slow.
  const auto* floats = reinterpret_cast<const float*>(from);
  const __m256 first = _mm256_loadu2_m128(floats + 8, floats);
  const __m256 second = _mm256_loadu2_m128(floats + 12, floats + 4);
  even = As<T>(Floats{_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0))});
  odd = As<T>(Floats{_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1))});
#else
  hn::LoadInterleaved2(Tag<T>(), from, even, odd);
#endif
}

/// How far to prefetch along a row: the processor's own prefetching stops at the end of each page.
inline constexpr int kBytesAhead = 2048;

/// Asks for the cache lines of `bytes` bytes that start `ahead` bytes after `place`.
HWY_INLINE void prefetch(const std::uint8_t* place, std::ptrdiff_t ahead, std::ptrdiff_t bytes) {
  constexpr int kLineBytes = 64;
  // They may lie past the image, where no pointer may.
  const auto first = reinterpret_cast<std::uintptr_t>(place) + ahead;
  for (std::ptrdiff_t i = 0; i < bytes; i += kLineBytes) {
    hwy::Prefetch(reinterpret_cast<const std::uint8_t*>(first + i));
  }
}

/// Asks for one line, as far as the second-level cache.
HWY_INLINE void prefetch_for_later(const std::uint8_t* place, std::ptrdiff_t ahead) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + ahead),
                     0, 2);
}

/// Calls body(offset, dst, sources...) for each kStep bytes of some rows. Their last, short piece
/// goes through the same body by way of padded copies. A null `dst` is not written.
template <int kStep, typename Body, typename... Bytes>
HWY_INLINE void for_each_piece(std::ptrdiff_t bytes, Body body, std::uint8_t* dst,
                               const Bytes*... sources) {
  std::ptrdiff_t offset = 0;
  for (; offset + kStep <= bytes; offset += kStep) {
    body(offset, dst != nullptr ? dst + offset : nullptr, sources + offset...);
  }
  if (offset >= bytes) return;

  const auto rest = static_cast<std::size_t>(bytes - offset) % kStep;
  [[maybe_unused]] const auto padded = [&](const std::uint8_t* row) {
    std::array<std::uint8_t, kStep> copy{};
    std::memcpy(copy.data(), row + offset, rest);
    return copy;
  };
  std::array<std::uint8_t, kStep> result{};
  body(offset, result.data(), padded(sources).data()...);
  if (dst != nullptr) std::memcpy(dst + offset, result.data(), rest);
}

/// The same, with prefetching, for sources that come from main memory.
template <int kStep, typename Body, typename... Bytes>
HWY_INLINE void stream_pieces(std::ptrdiff_t bytes, Body body, std::uint8_t* dst,
                              const Bytes*... sources) {
  const auto step = [&](std::ptrdiff_t offset, std::uint8_t* to, auto*... pieces) CUDAOPS_LAMBDA {
    (prefetch(pieces, kBytesAhead, kStep), ...);
    body(offset, to, pieces...);
  };
  for_each_piece<kStep>(bytes, step, dst, sources...);
}

/// A vector of groups of kStep bytes, each group spread over one or more words.
template <int kStep>
struct Groups {
  static constexpr int kBytes = kStep * kLanes;
  static constexpr int kWords = kStep == 3 ? 3 : divide_up(kStep, 4);
  static constexpr int kWordBytes = kStep / kWords;
  using Word = std::conditional_t<kWordBytes == 4, std::uint32_t,
                                  std::conditional_t<kWordBytes == 2, std::uint16_t, std::uint8_t>>;
  using WordTag = hn::Rebind<Word, Tag<float>>;

  Lanes<std::uint32_t> words[kWords];

  HWY_INLINE static Groups load(const std::uint8_t* from) {
    Word aligned[kWords * kLanes];
    if constexpr (kNeedsAlignment) std::memcpy(aligned, from, kBytes);
    hn::Vec<WordTag> narrow[kWords];
    if constexpr (kWords == 3) {
      hn::LoadInterleaved3(WordTag(), from, narrow[0], narrow[1], narrow[2]);
    } else if constexpr (kWords == 2) {
      load_pairs(typed(from, aligned), narrow[0], narrow[1]);
    } else {
      narrow[0] = hn::LoadU(WordTag(), typed(from, aligned));
    }
    Groups groups;
    CUDAOPS_UNROLL
    for (int i = 0; i < kWords; ++i) {
      if constexpr (kWordBytes == 4) {
        groups.words[i] = narrow[i];
      } else {
        groups.words[i] = hn::PromoteTo(Tag<std::uint32_t>(), narrow[i]);
      }
    }
    return groups;
  }

  /// The end of a row: fewer than kBytes, and then zeros.
  HWY_INLINE static Groups load_part(const std::uint8_t* from, int bytes) {
    std::uint8_t padded[kBytes] = {};
    std::memcpy(padded, from, static_cast<std::size_t>(bytes) % kBytes);
    return load(padded);
  }

  HWY_INLINE void store(std::uint8_t* to) const {
    Word aligned[kWords * kLanes];
    Word* target = typed(to, aligned);
    if constexpr (kWords == 3) {
      hn::StoreInterleaved3(narrowed(0), narrowed(1), narrowed(2), WordTag(), target);
    } else if constexpr (kWords == 2) {
      hn::StoreInterleaved2(narrowed(0), narrowed(1), WordTag(), target);
    } else {
      hn::StoreU(narrowed(0), WordTag(), target);
    }
    if constexpr (kNeedsAlignment) std::memcpy(to, aligned, kBytes);
  }

  /// The biased code of the component that starts `offset` bytes into each group.
  HWY_INLINE Floats code(int offset, const Sample& sample) const {
    auto word = words[0];
    CUDAOPS_UNROLL
    for (int i = 1; i < kWords; ++i) word = offset / kWordBytes == i ? words[i] : word;
    if constexpr (kShufflesBytes) {
      if (sample.bytes == 1) {
        const auto byte = pick_bytes(word, 0x80808000U + offset % kWordBytes);
        return As<float>(As<std::int32_t>(byte) ^ Splat(kCodeBiasBits | sample.flip()));
      }
    }
    word = hn::Shr(word, shift_of(offset, sample));
    if (kWordBytes > 1 && sample.big_endian) word = swap_bytes(word);
    return As<float>((As<std::int32_t>(word) & Splat(sample.max_code())) ^
                     Splat(kCodeBiasBits | sample.flip()));
  }

  /// Those of a format that is_packed_rgb().
  HWY_INLINE Codes rgba(const Format& format) const {
    Codes codes;
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c)
      codes.of[c] = code(format.components[c].offset, {kStep / 4, 2 * kStep});
    return codes;
  }

  /// Replaces a component in the groups that `where` picks.
  template <typename Mask>
  HWY_INLINE void set_code(int offset, const Sample& sample, Floats code, Mask where) {
    if constexpr (kShufflesBytes && kWords == 1) {
      if (sample.bytes == 1) {
        const auto field = hn::IfThenElseZero(hn::RebindMask(Tag<std::uint32_t>(), where),
                                              Splat(0xFFU << (offset % kWordBytes * 8)));
        words[0] = As<std::uint32_t>(Select(
            hn::MaskFromVec(As<std::uint8_t>(field)),
            As<std::uint8_t>(pick_bytes(As<std::uint32_t>(code), 0)), As<std::uint8_t>(words[0])));
        return;
      }
    }
    auto bits = As<std::uint32_t>(unbias_code(code));
    if (kWordBytes > 1 && sample.big_endian) bits = swap_bytes(bits);
    bits = hn::Shl(bits, shift_of(offset, sample));
    const auto field = Splat((sample.bytes == 1 ? 0xFFU : 0xFFFFU) << (offset % kWordBytes * 8));
    CUDAOPS_UNROLL
    for (int i = 0; i < kWords; ++i) {
      if (kWords == 1 || offset / kWordBytes == i) {
        words[i] = Select(where, hn::AndNot(field, words[i]) | bits, words[i]);
      }
    }
  }

 private:
  /// Vector loads take any address; the plain C++ of the portable targets does not.
  static constexpr bool kNeedsAlignment = HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128;

  /// AVX-512 has no need to: it merges a mask with the next logical operation.
  static constexpr bool kShufflesBytes = HWY_TARGET == HWY_AVX2 && kWordBytes == 4;

  /// Each byte of `which` numbers a byte of the same word; 0x80 gives 0.
  HWY_INLINE static Lanes<std::uint32_t> pick_bytes(Lanes<std::uint32_t> words,
                                                    std::uint32_t which) {
    const auto starts = (hn::Iota(Tag<std::uint32_t>(), 0) & Splat(3U)) * Splat(0x04040404U);
    return hn::TableLookupBytesOr0(words, starts + Splat(which));
  }

  template <typename Byte>
  HWY_INLINE static auto* typed(Byte* bytes, Word* aligned) {
    using Result = std::conditional_t<std::is_const_v<Byte>, const Word, Word>;
    return kNeedsAlignment ? static_cast<Result*>(aligned) : reinterpret_cast<Result*>(bytes);
  }

  HWY_INLINE static Lanes<std::uint32_t> shift_of(int offset, const Sample& sample) {
    return Splat(static_cast<std::uint32_t>(offset % kWordBytes * 8 + sample.shift));
  }

  HWY_INLINE static Lanes<std::uint32_t> swap_bytes(Lanes<std::uint32_t> word) {
    return (ShiftRight<8>(word) & Splat(0xFFU)) | hn::ShiftLeft<8>(word & Splat(0xFFU));
  }

  HWY_INLINE hn::Vec<WordTag> narrowed(int i) const {
    if constexpr (kWordBytes == 4) {
      return words[i];
    } else {
      return hn::TruncateTo(WordTag(), words[i]);
    }
  }
};
