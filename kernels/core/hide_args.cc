#include "core/hide_args.h"

namespace cudaops {
namespace {

/// Calls visit(component, sheet, lane). Sheets are numbered as they first come.
template <typename Visit>
void for_each_lane(const Format& format, Visit visit) {
  std::array<int, kComponents> sheet_of{};
  int sheets = 0;
  for (int c = 0; c < kComponents; ++c) {
    if (!format.has(c)) continue;
    const Component own = format.components[c];
    const auto* first = std::ranges::find_if(format.components, [&](const Component& other) {
      return other.plane == own.plane && other.step == own.step;
    });
    const auto lead = first - format.components.begin();
    sheet_of[c] = lead == c ? sheets++ : sheet_of[lead];
    visit(c, sheet_of[c], own.offset / format.sample.bytes);
  }
}

std::span<const Sheet> sheets_of(const Veil& veil) {
  return std::span(veil.sheets).first(veil.sheet_count);
}

}  // namespace

Veil make_veil(const Canvas& canvas, Style style, int block) noexcept {
  const Image& image = canvas.src;
  const Format& format = image.format;
  Veil veil{.sample = format.sample,
            .width = image.width,
            .height = image.height,
            .style = style,
            .block = block,
            .block_columns = divide_up(image.width, block),
            .block_rows = divide_up(image.height, block)};
  for_each_lane(format, [&](int c, int index, int lane) {
    const Component component = format.components[c];
    const Subsampling shift = format.subsampling(c);
    Sheet& sheet = veil.sheets[index];
    sheet = {.src = image.planes[component.plane],
             .dst = canvas.dst[component.plane],
             .lanes = component.step / format.sample.bytes,
             .own_lanes = sheet.own_lanes | 1U << lane,
             .shift = shift,
             .has_fields = image.interlaced && shift.y != 0,
             .groups = ((image.width - 1) >> shift.x) + 1,
             .rows = image.plane_area(component.plane, image.bounds()).bottom};
    veil.sheet_count = std::max(veil.sheet_count, index + 1);
  });
  return veil;
}

void place_means(Veil& veil, float* means) noexcept {
  for (Sheet& sheet : std::span(veil.sheets).first(veil.sheet_count)) {
    sheet.means = means;
    means += std::ptrdiff_t{veil.block_columns} * veil.block_rows * sheet.lanes;
  }
}

std::size_t mean_count(const Veil& veil) noexcept {
  std::size_t lanes = 0;
  for (const Sheet& sheet : sheets_of(veil)) lanes += sheet.lanes;
  // For knots without weight.
  constexpr std::size_t kSpare = 3 * kComponents;
  return lanes * veil.block_columns * veil.block_rows + kSpare;
}

void set_fill(Veil& veil, const Format& format,
              const std::array<int, kComponents>& codes) noexcept {
  for_each_lane(format, [&](int c, int sheet, int lane) {
    veil.sheets[sheet].fill[lane] = static_cast<std::uint16_t>(codes[c]);
  });
}

int parts_of_block(const Veil& veil) noexcept {
  const int rows = std::max(kMostSamplesInPart / std::min(veil.block, veil.width), 1);
  return divide_up(std::min(veil.block, veil.height), rows);
}

std::size_t sum_scratch_bytes(const Veil& veil) noexcept {
  const int parts = parts_of_block(veil);
  return parts > 1 ? mean_count(veil) * parts * sizeof(std::uint32_t) : 0;
}

}  // namespace cudaops
