#include "core/redact_args.h"

namespace cudaops {

RedactArgs make_redact_args(const Target& target, Style style, int block,
                            const std::array<int, kComponents>& fill) noexcept {
  // A block of more samples than this is summed in parts on a GPU.
  constexpr int kMostSamplesInPart = 1 << 15;
  const Image& image = target.src;
  const Format& format = image.format;
  const int rows_in_part = std::max(kMostSamplesInPart / std::min(block, image.width), 1);
  RedactArgs args{.sample = format.sample,
                  .width = image.width,
                  .height = image.height,
                  .style = style,
                  .block = block,
                  .block_columns = divide_up(image.width, block),
                  .block_rows = divide_up(image.height, block),
                  .parts = divide_up(std::min(block, image.height), rows_in_part)};
  unsigned placed = 0;
  for (int lead = 0; lead < kComponents; ++lead) {
    if (!format.has(lead) || (placed >> lead & 1) != 0) continue;
    const Component first = format.components[lead];
    const Subsampling shift = format.subsampling(lead);
    RedactPlane& plane = args.planes[args.plane_count++];
    plane = {.src = image.planes[first.plane],
             .dst = target.dst[first.plane],
             .lanes = first.step / format.sample.bytes,
             .shift = shift,
             .has_fields = image.interlaced && shift.y != 0,
             .groups = ((image.width - 1) >> shift.x) + 1,
             .rows = image.plane_area(first.plane, image.bounds()).bottom,
             .first_mean = args.mean_count};
    args.mean_count += args.block_columns * args.block_rows * plane.lanes;
    for (int c = lead; c < kComponents; ++c) {
      const Component own = format.components[c];
      if (own.plane != first.plane || own.step != first.step) continue;
      const int lane = own.offset / format.sample.bytes;
      plane.own_lanes |= 1U << lane;
      plane.fill[lane] = static_cast<std::uint16_t>(fill[c]);
      placed |= 1U << c;
    }
  }
  args.mean_count += 3 * kComponents;  // For taps without weight.
  return args;
}

}  // namespace cudaops
