#include <bit>
#include <numeric>

#include "cuda/launch_tiles.h"
#include "cuda/redact_params.h"

extern "C" const unsigned long long average_fatbin[];
extern "C" const unsigned long long redact_fatbin[];
extern "C" const unsigned long long coverage_fatbin[];

namespace cudaops::cuda {
namespace {

Module average_module{average_fatbin};
Module redact_module{redact_fatbin};
Module coverage_module{coverage_fatbin};
/// By Style, then by the bytes of a sample.
Kernel redactors[3][2] = {{{&redact_module, "fill_1"}, {&redact_module, "fill_2"}},
                          {{&redact_module, "pixelate_1"}, {&redact_module, "pixelate_2"}},
                          {{&redact_module, "blur_1"}, {&redact_module, "blur_2"}}};
/// By the bytes of a sample, then by whether a thread reads four words at once.
Kernel averagers[2][2] = {
    {{&average_module, "average_1_by_1"}, {&average_module, "average_1_by_4"}},
    {{&average_module, "average_2_by_1"}, {&average_module, "average_2_by_4"}}};
Kernel join_parts{&average_module, "join_parts"};
Kernel thresholder{&coverage_module, "threshold_mask"};
Kernel coverage_maker{&coverage_module, "make_coverage"};

/// Returns their number.
unsigned cut_planes(const RedactParams& params, Pieces& pieces) {
  constexpr int kSamples = kWarp * kRedactRun;
  int count = 0;
  for (int i = 0; i < kComponents; ++i) {
    Pieces::OfPlane& own = pieces.planes[i];
    own.first = i < params.plane_count ? count : INT32_MAX;
    if (i >= params.plane_count) continue;
    const RedactPlane& plane = params.planes[i];
    const Rect part = plane.part(params.area);
    own.in_row = divide_up(part.right * plane.lanes, kSamples) - part.left * plane.lanes / kSamples;
    count += own.in_row * divide_up(bands_in(part.bottom) - part.top / kBandRows, kBlockRows);
  }
  return count;
}

int bytes_across_block(const RedactParams& params, const RedactPlane& plane) {
  return std::min(params.block >> plane.shift.x, plane.groups) * plane.lanes * params.sample.bytes;
}

/// Each thread reads `piece` bytes at once, from a multiple of as many.
Teams make_teams(const RedactArgs& args, int piece) {
  const RedactParams& params = args.params;
  Teams teams{.blocks = params.blocks_for(params.area),
              .parts = parts_of_block(params),
              .part_sums = static_cast<std::uint32_t*>(args.sum_scratch)};
  const auto pieces_across = [&](const RedactPlane& plane) {
    const int bytes = bytes_across_block(params, plane);
    return divide_up(bytes + piece - std::gcd(bytes, piece), piece);
  };
  const int wanted = pieces_across(params.planes[0]) * divide_up(params.block, kAverageRows);
  teams.size_bits = std::countr_zero(std::bit_ceil<unsigned>(
      teams.parts == 1 ? std::min(wanted, kAverageThreads) : kAverageThreads));
  for (int i = 0; i < params.plane_count; ++i) {
    const RedactPlane& plane = params.planes[i];
    const int across = std::min(pieces_across(plane), teams.size());
    teams.planes[i] = {across, divide_up(1 << 16, across), teams.size() / across,
                       divide_up(std::min(params.block >> plane.shift.y, plane.rows), teams.parts)};
  }
  return teams;
}

Status average(const RedactArgs& args, const BoxList& boxes, const Context& context) {
  const RedactParams& params = args.params;
  const bool is_wide = bytes_across_block(params, params.planes[0]) >= 32 &&
                       std::ranges::all_of(params.planes, [](const RedactPlane& plane) {
                         return plane.src.is_aligned_to(16);
                       });
  const Teams teams = make_teams(args, is_wide ? 16 : 4);
  const auto grid = [&](int columns) {
    return Grid{static_cast<unsigned>(columns), static_cast<unsigned>(teams.blocks.height()),
                static_cast<unsigned>(params.plane_count)};
  };
  const int runs = divide_up(teams.blocks.width(), kAverageThreads / teams.size());
  const Status status =
      launch(averagers[params.sample.bytes - 1][is_wide ? 1 : 0], grid(runs * teams.parts),
             {kAverageThreads}, context, {params, teams, boxes});
  if (!status.ok() || teams.parts == 1) return status;
  return launch(join_parts, grid(teams.blocks.width()), {kWarp, kComponents}, context,
                {params, teams});
}

Grid coverage_grid(int width, int height) {
  return {static_cast<unsigned>(divide_up(width, kBlockThreads)),
          static_cast<unsigned>(bands_in(height))};
}

}  // namespace

Status threshold(const ThresholdArgs& args, const Context& context) noexcept {
  return launch(thresholder, coverage_grid(args.image.width, args.height), {kBlockThreads}, context,
                {args});
}

Status make_coverage(const CoverageArgs& args, const Context& context) noexcept {
  BoxList boxes{};
  if (const Status status = list_boxes(args.boxes, args.scratch, context, boxes); !status.ok())
    return status;
  return launch(coverage_maker, coverage_grid(args.plan.width, args.plan.height), {kBlockThreads},
                context, {args.plan, boxes});
}

Status redact(const RedactArgs& args, const Context& context) noexcept {
  const RedactParams& params = args.params;
  BoxList boxes{};
  Status status = list_boxes(args.boxes, args.box_scratch, context, boxes);
  if (status.ok() && params.style != Style::kFill) status = average(args, boxes, context);
  if (!status.ok()) return status;
  Pieces pieces{};
  const unsigned count = cut_planes(params, pieces);
  return launch(redactors[static_cast<int>(params.style)][params.sample.bytes - 1], {count}, kBlock,
                context, {params, pieces, boxes});
}

}  // namespace cudaops::cuda
