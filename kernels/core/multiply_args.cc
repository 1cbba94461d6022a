#include "core/multiply_args.h"

namespace cudaops {
namespace {

bool codes_are_fractions(const Image& image) {
  return image.format.model != Model::kYuv && image.coding.full_range &&
         !image.format.sample.is_float();
}

const Layer& absent_mask() {
  static const Layer white{.image = full_range_shape("GRAY8")};
  return white;
}

}  // namespace

MultiplyArgs make_multiply(const Target& target, const Layer* mask,
                           const MultiplyOptions& options) noexcept {
  MultiplyArgs args{.target = target,
                    .mask = mask != nullptr ? *mask : absent_mask(),
                    .gain = static_cast<float>(options.gain),
                    .has_mask = mask != nullptr,
                    .multiply_alpha = options.multiply_alpha && target.src.format.has_alpha,
                    .truncate = options.truncate};
  args.exact = args.has_mask && !args.mask.scaling.applies() && options.gain == 1 &&
               codes_are_fractions(target.src) && codes_are_fractions(args.mask.image);

  Coding& coding = args.target.src.coding;
  if (args.mask.image.format.model == Model::kGrey) coding = without_matrix(coding);
  if (options.truncate) coding = rounding_down(coding);
  return args;
}

std::optional<SampleProductArgs> as_sample_product(const MultiplyArgs& args) noexcept {
  const Image& frame = args.target.src;
  const Format& format = frame.format;
  const bool one_plane = std::ranges::all_of(
      format.components, [](const Component& component) { return component.plane == 0; });
  if (!args.exact || !one_plane || format.sample.big_endian ||
      format.sample != args.mask.image.format.sample ||
      format.components != args.mask.image.format.components) {
    return std::nullopt;
  }

  std::uint64_t keep_mask = 0;
  if (format.has(kAlpha) && !(args.multiply_alpha && args.mask.image.format.has_alpha)) {
    const Component& fourth = format.components[kAlpha];
    for (int byte = fourth.offset; byte < 8; byte += fourth.step) {
      keep_mask |= static_cast<std::uint64_t>(format.sample.max_code()) << (8 * byte);
    }
  }
  return SampleProductArgs{.a = frame.planes[0],
                           .b = args.mask.image.planes[0],
                           .dst = args.target.dst[0],
                           .kept = frame.planes[0],
                           .keep_mask = keep_mask,
                           .row_bytes = frame.width * format.components[0].step,
                           .rows = frame.height,
                           .sample_bytes = format.sample.bytes,
                           .truncate = args.truncate};
}

}  // namespace cudaops
