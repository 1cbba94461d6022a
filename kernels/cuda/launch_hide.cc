#include <bit>
#include <numeric>

#include "cuda/hide_params.h"
#include "cuda/launch_tiles.h"

extern "C" const unsigned long long average_fatbin[];
extern "C" const unsigned long long hide_fatbin[];
extern "C" const unsigned long long stencil_fatbin[];

namespace cudaops::cuda {
namespace {

Module average_module{average_fatbin};
Module hide_module{hide_fatbin};
Module stencil_module{stencil_fatbin};
/// By Style, then by the bytes of a sample.
Kernel hiders[3][2] = {{{&hide_module, "fill_1"}, {&hide_module, "fill_2"}},
                       {{&hide_module, "pixelate_1"}, {&hide_module, "pixelate_2"}},
                       {{&hide_module, "blur_1"}, {&hide_module, "blur_2"}}};
/// By the bytes of a sample, then by whether a thread reads four words at once.
Kernel averagers[2][2] = {
    {{&average_module, "average_1_by_1"}, {&average_module, "average_1_by_4"}},
    {{&average_module, "average_2_by_1"}, {&average_module, "average_2_by_4"}}};
Kernel join_parts{&average_module, "join_parts"};
Kernel marker{&stencil_module, "mark"};
Kernel stencil_maker{&stencil_module, "make_stencil"};

/// Returns their number.
unsigned cut_sheets(const Veil& veil, Pieces& pieces) {
  constexpr int kSamples = kWarp * kHideRun;
  int count = 0;
  for (int i = 0; i < kComponents; ++i) {
    Pieces::OfSheet& own = pieces.sheets[i];
    own.first = i < veil.sheet_count ? count : INT32_MAX;
    if (i >= veil.sheet_count) continue;
    const Sheet& sheet = veil.sheets[i];
    const Rect part = sheet.part(veil.area);
    own.in_row = divide_up(part.right * sheet.lanes, kSamples) - part.left * sheet.lanes / kSamples;
    count += own.in_row * divide_up(bands_in(part.bottom) - part.top / kBandRows, kBlockRows);
  }
  return count;
}

int bytes_across_block(const Veil& veil, const Sheet& sheet) {
  return std::min(veil.block >> sheet.shift.x, sheet.groups) * sheet.lanes * veil.sample.bytes;
}

/// Each thread reads `piece` bytes at once, from a multiple of as many.
Teams make_teams(const HideArgs& args, int piece) {
  const Veil& veil = args.veil;
  Teams teams{.blocks = veil.blocks_for(veil.area),
              .parts = parts_of_block(veil),
              .part_sums = static_cast<std::uint32_t*>(args.sum_scratch)};
  const auto pieces_across = [&](const Sheet& sheet) {
    const int bytes = bytes_across_block(veil, sheet);
    return divide_up(bytes + piece - std::gcd(bytes, piece), piece);
  };
  const int wanted = pieces_across(veil.sheets[0]) * divide_up(veil.block, kAverageRows);
  teams.size_bits = std::countr_zero(std::bit_ceil<unsigned>(
      teams.parts == 1 ? std::min(wanted, kAverageThreads) : kAverageThreads));
  for (int i = 0; i < veil.sheet_count; ++i) {
    const Sheet& sheet = veil.sheets[i];
    const int across = std::min(pieces_across(sheet), teams.size());
    teams.sheets[i] = {across, divide_up(1 << 16, across), teams.size() / across,
                       divide_up(std::min(veil.block >> sheet.shift.y, sheet.rows), teams.parts)};
  }
  return teams;
}

Status average(const HideArgs& args, const BoxList& boxes, const Context& context) {
  const Veil& veil = args.veil;
  const bool is_wide = bytes_across_block(veil, veil.sheets[0]) >= 32 &&
                       std::ranges::all_of(veil.sheets, [](const Sheet& sheet) {
                         return sheet.src.is_aligned_to(16);
                       });
  const Teams teams = make_teams(args, is_wide ? 16 : 4);
  const auto grid = [&](int columns) {
    return Grid{static_cast<unsigned>(columns), static_cast<unsigned>(teams.blocks.height()),
                static_cast<unsigned>(veil.sheet_count)};
  };
  const int runs = divide_up(teams.blocks.width(), kAverageThreads / teams.size());
  const Status status =
      launch(averagers[veil.sample.bytes - 1][is_wide ? 1 : 0], grid(runs * teams.parts),
             {kAverageThreads}, context, {veil, teams, boxes});
  if (!status.ok() || teams.parts == 1) return status;
  return launch(join_parts, grid(teams.blocks.width()), {kWarp, kComponents}, context,
                {veil, teams});
}

Grid stencil_grid(int width, int height) {
  return {static_cast<unsigned>(divide_up(width, kBlockThreads)),
          static_cast<unsigned>(bands_in(height))};
}

}  // namespace

Status mark(const MarkArgs& args, const Context& context) noexcept {
  return launch(marker, stencil_grid(args.image.width, args.height), {kBlockThreads}, context,
                {args});
}

Status make_stencil(const StencilArgs& args, const Context& context) noexcept {
  BoxList boxes{};
  if (const Status status = list_boxes(args.boxes, args.scratch, context, boxes); !status.ok())
    return status;
  return launch(stencil_maker, stencil_grid(args.plan.width, args.plan.height), {kBlockThreads},
                context, {args.plan, boxes});
}

Status hide(const HideArgs& args, const Context& context) noexcept {
  const Veil& veil = args.veil;
  BoxList boxes{};
  Status status = list_boxes(args.boxes, args.box_scratch, context, boxes);
  if (status.ok() && veil.style != Style::kFill) status = average(args, boxes, context);
  if (!status.ok()) return status;
  Pieces pieces{};
  const unsigned count = cut_sheets(veil, pieces);
  return launch(hiders[static_cast<int>(veil.style)][veil.sample.bytes - 1], {count}, kBlock,
                context, {veil, pieces, boxes});
}

}  // namespace cudaops::cuda
