#include "core/pixel_args.h"

#include "core/sprite_args.h"

namespace cudaops {
namespace {

bool codes_are_fractions(const Image& image) {
  return image.format.model != Model::kYuv && image.coding.full_range &&
         !image.format.sample.is_float();
}

Image full_range(std::string_view name) {
  const Format& format = *find_format(name);
  return {.format = format, .coding = make_coding(format, {})};
}

const Image& absent_mask() {
  static const Image white = full_range("GRAY8");
  return white;
}

}  // namespace

Rect CompositeArgs::changed_area() const noexcept {
  if (alpha.converts()) return target.src.bounds();
  Rect area;
  for (const Layer& layer : layers) area = area.hull(layer.area);
  return area;
}

bool CompositeArgs::is_all_over() const noexcept {
  return std::ranges::all_of(layers,
                             [](const Layer& layer) { return layer.op.method == Method::kOver; });
}

const SpriteShapes& sprite_shapes() noexcept {
  static const SpriteShapes shapes{full_range("BGRA"), full_range("RGBA64_LE")};
  return shapes;
}

Image alpha_as_grey(Image image, bool inverted) noexcept {
  image.format = {.model = Model::kGrey,
                  .sample = image.format.sample,
                  .components = {image.format.components[kAlpha]}};
  image.format.sample.inverted = inverted;
  image.coding = make_coding(image.format, {});
  return image;
}

MultiplyArgs make_multiply(const Target& target, const Image* mask, const MultiplyOptions& options,
                           const Scaling& scaling) noexcept {
  MultiplyArgs args{.target = target,
                    .mask = mask != nullptr ? *mask : absent_mask(),
                    .scaling = scaling,
                    .gain = static_cast<float>(options.gain),
                    .has_mask = mask != nullptr,
                    .multiply_alpha = options.multiply_alpha && target.src.format.has_alpha,
                    .truncate = options.truncate};
  args.exact = args.has_mask && !scaling.applies() && options.gain == 1 &&
               codes_are_fractions(target.src) && codes_are_fractions(args.mask);

  Coding& coding = args.target.src.coding;
  if (args.mask.format.model == Model::kGrey) coding = without_matrix(coding);
  if (options.truncate) coding = rounding_down(coding);
  return args;
}

std::optional<SampleProductArgs> as_sample_product(const MultiplyArgs& args) noexcept {
  const Image& frame = args.target.src;
  const Format& format = frame.format;
  const bool one_plane = std::ranges::all_of(
      format.components, [](const Component& component) { return component.plane == 0; });
  if (!args.exact || !one_plane || format.sample.big_endian ||
      format.sample != args.mask.format.sample ||
      format.components != args.mask.format.components) {
    return std::nullopt;
  }

  std::uint64_t keep_mask = 0;
  if (format.has(kAlpha) && !(args.multiply_alpha && args.mask.format.has_alpha)) {
    const Component& fourth = format.components[kAlpha];
    for (int byte = fourth.offset; byte < 8; byte += fourth.step) {
      keep_mask |= static_cast<std::uint64_t>(format.sample.max_code()) << (8 * byte);
    }
  }
  return SampleProductArgs{.a = frame.planes[0],
                           .b = args.mask.planes[0],
                           .dst = args.target.dst[0],
                           .kept = frame.planes[0],
                           .keep_mask = keep_mask,
                           .row_bytes = frame.width * format.components[0].step,
                           .rows = frame.height,
                           .sample_bytes = format.sample.bytes,
                           .truncate = args.truncate};
}

}  // namespace cudaops
