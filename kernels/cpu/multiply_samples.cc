// The exact product of two images that are laid out alike.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/multiply_samples.cc"
#include <hwy/foreach_target.h>

#include "core/bands.h"
#include "cpu/bytes-inl.h"
#include "cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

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
      store_bytes(product, to + i);
    }
  };
  for (int y = begin; y < end; ++y) {
    stream_pieces<kPiece>(args.row_bytes, step, args.dst.row(y), args.a.row(y), args.b.row(y),
                          kKeeps ? args.kept.row(y) : args.a.row(y));
  }
}

template <typename Pair>
auto rows_kernel(bool keeps) {
  return keeps ? &multiply_rows<Pair, true> : &multiply_rows<Pair, false>;
}

void run_multiply_samples(const SampleProductArgs& args, const Context& context) {
  const bool keeps = args.keep_mask != 0;
  const auto kernel = args.sample_bytes == 1 ? rows_kernel<std::uint16_t>(keeps)
                                             : rows_kernel<std::uint32_t>(keeps);
  for_each_band(context, args.rows, std::int64_t{args.row_bytes} * args.rows / 4,
                [&](int begin, int end) { kernel(args, begin, end); });
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_multiply_samples);

void cpu::multiply_samples(const SampleProductArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_multiply_samples)(args, context);
}

}  // namespace cudaops
#endif
