// One packed RGB layer on a packed RGB frame, from load to store in registers.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/composite_packed.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

/// What is known of a job. All but the last are in full range, and spare the loop its branches.
enum class Known : std::uint8_t { kAllStraight, kOpaqueFrame, kNothing };

Known known_of(const CompositeArgs& args) {
  const Image& frame = args.target.src;
  const Layer& layer = args.layers[0];
  if (!frame.coding.full_range || !layer.image.coding.full_range) return Known::kNothing;
  if (!frame.format.has_alpha) return Known::kOpaqueFrame;
  const bool straight = args.alpha.straight_in && args.alpha.straight_out &&
                        layer.alpha_mode == AlphaMode::kStraight && layer.image.format.has_alpha;
  return straight ? Known::kAllStraight : Known::kNothing;
}

template <int kSampleBytes, Method kMethod, Known kKnown = Known::kNothing>
HWY_NOINLINE void composite_row(const CompositeArgs& args, std::ptrdiff_t bytes, std::uint8_t* dst,
                                const std::uint8_t* below, const std::uint8_t* above) {
  using Pixels = Groups<4 * kSampleBytes>;
  constexpr bool kAllStraight = kKnown == Known::kAllStraight;
  constexpr bool kFullRange = kKnown != Known::kNothing;
  // Copies, which the compiler knows that no store can change.
  const Layer layer = args.layers[0];
  Format format = args.target.src.format;
  if (kFullRange) format.has_alpha = kAllStraight;
  const Coding coding = args.target.src.coding;
  const FrameAlpha alpha = kFullRange ? FrameAlpha{kAllStraight, kAllStraight} : args.alpha;
  const Reading reading{Model::kRgb, false, !format.has_alpha, kFullRange};
  const Reading layer_reading{Model::kRgb, false, !kAllStraight && !layer.image.format.has_alpha,
                              kFullRange};
  const AlphaMode mode = kAllStraight ? AlphaMode::kStraight : without_matte(layer.alpha_mode);
  const auto step = [&](std::ptrdiff_t, std::uint8_t* to, const std::uint8_t* frame_bytes,
                        const std::uint8_t* layer_bytes) CUDAOPS_LAMBDA {
    Pixels pixels = Pixels::load(frame_bytes);
    const Codes codes = Pixels::load(layer_bytes).rgba(layer.image.format);
    const Pixel src = fade(decode(layer.image.coding, layer_reading, codes), mode, layer.opacity);
    const Pixel backdrop = read_backdrop(coding, reading, alpha, pixels.rgba(format));
    set_rgb<kSampleBytes>(pixels, format, coding, alpha,
                          composite(coding, kMethod, layer.op, src, backdrop),
                          write_mask_of(kMethod, src) | Splat(alpha.converts() ? 1 : 0));
    pixels.store(to);
  };
  stream_pieces<Pixels::kBytes>(bytes, step, dst, below, above);
}

#if HWY_TARGET != HWY_SCALAR
/// src + dst * (1 - alpha), on the codes. No result lies within 1/510 of a tie, so the general
/// formula rounds the same way.
void premultiplied_over_row(const CompositeArgs& args, std::ptrdiff_t bytes, std::uint8_t* dst,
                            const std::uint8_t* below, const std::uint8_t* above) {
  using Half = std::uint16_t;
  const int alpha_shift = 8 * args.target.src.format.components[kAlpha].offset;
  const auto step = [=](std::ptrdiff_t, std::uint8_t* to, const std::uint8_t* frame_bytes,
                        const std::uint8_t* layer_bytes) CUDAOPS_LAMBDA {
    const auto src = load_bytes<std::uint32_t>(layer_bytes);
    const auto backdrop = load_bytes<Half>(frame_bytes);
    const auto clear = hn::AndNot(hn::ShiftRightSame(src, alpha_shift), Splat(0xFFU));
    const auto factor = As<Half>(clear | hn::ShiftLeft<16>(clear));
    const auto bias = Splat(static_cast<Half>(product_bias(8, false)));
    const auto even = multiply_codes<8>(backdrop & Splat(Half{0xFF}), factor, bias);
    const auto odd = multiply_codes<8>(ShiftRight<8>(backdrop), factor, bias);
    store_bytes(
        hn::SaturatedAdd(As<std::uint8_t>(src), As<std::uint8_t>(even | hn::ShiftLeft<8>(odd))),
        to);
  };
  stream_pieces<4 * kLanes>(bytes, step, dst, below, above);
}
#endif

bool suits(const CompositeArgs& args) {
  if (args.layers.size() != 1 || !args.overlay_areas.empty() || !args.alpha.reads_frame())
    return false;
  const Layer& layer = args.layers[0];
  const Image& frame = args.target.src;
  const int bytes = frame.format.sample.bytes;
  return frame.format.is_packed_rgb(bytes) && layer.image.format.is_packed_rgb(bytes) &&
         layer.is_plain() && layer.op.method != Method::kBlend &&
         (!args.alpha.converts() || layer.area == frame.bounds());
}

bool is_plain_premultiplied_over(const CompositeArgs& args) {
  const Image& frame = args.target.src;
  const Layer& layer = args.layers[0];
  return layer.op.method == Method::kOver && layer.alpha_mode == AlphaMode::kPremultiplied &&
         layer.opacity.complement == 0 && !args.alpha.straight_in && !args.alpha.straight_out &&
         frame.format == layer.image.format && frame.format.has_alpha &&
         frame.format.sample.bytes == 1 && frame.coding.full_range && layer.image.coding.full_range;
}

auto row_kernel(const CompositeArgs& args, const Context& context) {
  if (is_plain_premultiplied_over(args)) {
    context.trace("composite/packed_premultiplied");
#if HWY_TARGET != HWY_SCALAR
    return &premultiplied_over_row;
#endif
  }
  context.trace("composite/packed");
  const bool over = args.layers[0].op.method == Method::kOver;
  if (args.target.src.format.sample.bytes == 1) {
    const Known known = over ? known_of(args) : Known::kNothing;
    if (known == Known::kAllStraight) return &composite_row<1, Method::kOver, Known::kAllStraight>;
    if (known == Known::kOpaqueFrame) return &composite_row<1, Method::kOver, Known::kOpaqueFrame>;
    return over ? &composite_row<1, Method::kOver> : &composite_row<1, Method::kPorterDuff>;
  }
  return over ? &composite_row<2, Method::kOver> : &composite_row<2, Method::kPorterDuff>;
}

}  // namespace

bool run_composite_packed(const CompositeArgs& args, const Context& context) {
  if (!suits(args)) return false;
  const Target& target = args.target;
  const Layer& layer = args.layers[0];
  const std::ptrdiff_t step = target.src.format.components[0].step;
  const std::ptrdiff_t left = layer.area.left * step;
  const std::ptrdiff_t right = layer.area.right * step;
  const std::ptrdiff_t row_bytes = target.src.width * step;
  const Rect area = target.in_place() ? layer.area : target.src.bounds();
  const auto kernel = row_kernel(args, context);
  for_each_band(context, area.height(), pixels_in(area), [&](int begin, int end) {
    for (int y = area.top + begin; y < area.top + end; ++y) {
      const std::uint8_t* src = target.src.planes[0].row(y);
      std::uint8_t* dst = target.dst[0].row(y);
      if (!layer.area.has_row(y)) {
        std::memcpy(dst, src, row_bytes);
        continue;
      }
      if (!target.in_place()) {
        std::memcpy(dst, src, left);
        std::memcpy(dst + right, src + right, row_bytes - right);
      }
      kernel(args, right - left, dst + left, src + left,
             layer.image.planes[0].row(y - layer.y) + (layer.area.left - layer.x) * step);
    }
  });
  return true;
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
