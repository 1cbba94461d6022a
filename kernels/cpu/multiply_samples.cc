// The exact product of two images that are laid out alike.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/multiply_samples.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// Writing past the cache spares reading the destination first. That pays only for an image too
/// large to stay there, and not in place, where it is read anyway.
bool should_bypass_cache(const SampleProductArgs& args) {
  constexpr std::int64_t kLeastBytes = 16 << 20;
  return std::int64_t{args.row_bytes} * args.rows >= kLeastBytes &&
         args.dst.row(0) != args.a.row(0) && args.dst.row(0) != args.b.row(0);
}

/// Each lane is a Pair of samples, which are multiplied apart: no shuffle is needed to widen them.
template <typename Pair, bool kKeeps>
void multiply_rows(const SampleProductArgs& args, int begin, int end) {
  constexpr int kBits = 4 * sizeof(Pair);
  constexpr int kVectorBytes = sizeof(Pair) * kLanesOf<Pair>;
  constexpr int kPiece = std::max(kVectorBytes, 8);
  std::array<std::uint64_t, kPiece / 8> keep_words{};
  keep_words.fill(args.keep_mask);
  const auto low = Splat(static_cast<Pair>((1U << kBits) - 1));
  const auto bias = Splat(static_cast<Pair>(product_bias(kBits, args.truncate)));
  const bool bypasses_cache = !kKeeps && should_bypass_cache(args);

  const auto step = [=](std::ptrdiff_t, std::uint8_t* to, const std::uint8_t* a_bytes,
                        const std::uint8_t* b_bytes, const std::uint8_t* kept) CUDAOPS_LAMBDA {
    for (int i = 0; i < kPiece; i += kVectorBytes) {
      const auto a = load_bytes<Pair>(a_bytes + i);
      const auto b = load_bytes<Pair>(b_bytes + i);
      const auto odd = multiply_codes<kBits>(ShiftRight<kBits>(a), ShiftRight<kBits>(b), bias);
      auto product = multiply_codes<kBits>(a & low, b & low, bias) | hn::ShiftLeft<kBits>(odd);
      if constexpr (kKeeps) {
        const auto keep =
            load_bytes<Pair>(reinterpret_cast<const std::uint8_t*>(keep_words.data()) + i);
        product = hn::AndNot(keep, product) | (keep & load_bytes<Pair>(kept + i));
      }
      if (bypasses_cache && reinterpret_cast<std::uintptr_t>(to) % kVectorBytes == 0) {
        hn::Stream(product, Tag<Pair>(), reinterpret_cast<Pair*>(to + i));
      } else {
        store_bytes(product, to + i);
      }
    }
  };
  for (int y = begin; y < end; ++y) {
    const auto run = [&](std::ptrdiff_t from, std::ptrdiff_t to) CUDAOPS_LAMBDA {
      stream_pieces<kPiece>(to - from, step, args.dst.row(y) + from, args.a.row(y) + from,
                            args.b.row(y) + from, (kKeeps ? args.kept : args.a).row(y) + from);
    };
    // Only whole, aligned vectors can bypass it, so the samples before the first go apart.
    const int to_aligned = -reinterpret_cast<std::uintptr_t>(args.dst.row(y)) % kVectorBytes;
    const int head = bypasses_cache ? std::min<int>(to_aligned & -(kBits / 8), args.row_bytes) : 0;
    run(0, head);
    run(head, args.row_bytes);
  }
  if (bypasses_cache) hwy::FlushStream();
}

template <typename Pair>
auto rows_kernel(bool keeps) {
  return keeps ? &multiply_rows<Pair, true> : &multiply_rows<Pair, false>;
}

}  // namespace

void run_multiply_samples(const SampleProductArgs& args, const Context& context) {
  const bool keeps = args.keep_mask != 0;
  const auto kernel = args.sample_bytes == 1 ? rows_kernel<std::uint16_t>(keeps)
                                             : rows_kernel<std::uint32_t>(keeps);
  for_each_band(context, args.rows, std::int64_t{args.row_bytes} * args.rows / 4,
                [&](int begin, int end) { kernel(args, begin, end); });
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
