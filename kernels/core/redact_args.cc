#include "core/redact_args.h"

namespace cudaops {
namespace {

/// Calls visit(component, plane, lane). Planes are numbered as they first come.
template <typename Visit>
void for_each_lane(const Format& format, Visit visit) {
  std::array<int, kComponents> plane_of{};
  int planes = 0;
  for (int c = 0; c < kComponents; ++c) {
    if (!format.has(c)) continue;
    const Component own = format.components[c];
    const auto* first = std::ranges::find_if(format.components, [&](const Component& other) {
      return other.plane == own.plane && other.step == own.step;
    });
    const auto lead = first - format.components.begin();
    plane_of[c] = lead == c ? planes++ : plane_of[lead];
    visit(c, plane_of[c], own.offset / format.sample.bytes);
  }
}

std::span<const RedactPlane> planes_of(const RedactParams& params) {
  return std::span(params.planes).first(params.plane_count);
}

}  // namespace

RedactParams make_redact_params(const Target& target, Style style, int block) noexcept {
  const Image& image = target.src;
  const Format& format = image.format;
  RedactParams params{.sample = format.sample,
                      .width = image.width,
                      .height = image.height,
                      .style = style,
                      .block = block,
                      .block_columns = divide_up(image.width, block),
                      .block_rows = divide_up(image.height, block)};
  for_each_lane(format, [&](int c, int index, int lane) {
    const Component component = format.components[c];
    const Subsampling shift = format.subsampling(c);
    RedactPlane& plane = params.planes[index];
    plane = {.src = image.planes[component.plane],
             .dst = target.dst[component.plane],
             .lanes = component.step / format.sample.bytes,
             .own_lanes = plane.own_lanes | 1U << lane,
             .shift = shift,
             .has_fields = image.interlaced && shift.y != 0,
             .groups = ((image.width - 1) >> shift.x) + 1,
             .rows = image.plane_area(component.plane, image.bounds()).bottom};
    params.plane_count = std::max(params.plane_count, index + 1);
  });
  return params;
}

void place_means(RedactParams& params, float* means) noexcept {
  for (RedactPlane& plane : std::span(params.planes).first(params.plane_count)) {
    plane.means = means;
    means += std::ptrdiff_t{params.block_columns} * params.block_rows * plane.lanes;
  }
}

std::size_t mean_count(const RedactParams& params) noexcept {
  std::size_t lanes = 0;
  for (const RedactPlane& plane : planes_of(params)) lanes += plane.lanes;
  // For taps without weight.
  constexpr std::size_t kSpare = 3 * kComponents;
  return lanes * params.block_columns * params.block_rows + kSpare;
}

void set_fill(RedactParams& params, const Format& format,
              const std::array<int, kComponents>& codes) noexcept {
  for_each_lane(format, [&](int c, int plane, int lane) {
    params.planes[plane].fill[lane] = static_cast<std::uint16_t>(codes[c]);
  });
}

int parts_of_block(const RedactParams& params) noexcept {
  const int rows = std::max(kMostSamplesInPart / std::min(params.block, params.width), 1);
  return divide_up(std::min(params.block, params.height), rows);
}

std::size_t sum_scratch_bytes(const RedactParams& params) noexcept {
  const int parts = parts_of_block(params);
  return parts > 1 ? mean_count(params) * parts * sizeof(std::uint32_t) : 0;
}

}  // namespace cudaops
