#include <bit>
#include <numeric>

#include "cuda/launch_tiles.h"
#include "cuda/redact_params.h"

extern "C" const unsigned long long average_fatbin[], redact_fatbin[], coverage_fatbin[];

namespace cudaops::cuda {
namespace {

/// By Style, then by the bytes of a sample.
Kernel redactors[3][2] = {{{redact_fatbin, "fill_1"}, {redact_fatbin, "fill_2"}},
                          {{redact_fatbin, "pixelate_1"}, {redact_fatbin, "pixelate_2"}},
                          {{redact_fatbin, "blur_1"}, {redact_fatbin, "blur_2"}}};
/// By the bytes of a sample, then by whether a thread reads four words at once.
Kernel averagers[2][2] = {{{average_fatbin, "average_1_by_1"}, {average_fatbin, "average_1_by_4"}},
                          {{average_fatbin, "average_2_by_1"}, {average_fatbin, "average_2_by_4"}}};
Kernel join_parts{average_fatbin, "join_parts"};
Kernel thresholder{coverage_fatbin, "threshold_mask"};
Kernel coverage_maker{coverage_fatbin, "make_coverage"};

/// `scratch` has kBoxScratchBytes.
Status list_boxes(std::span<const Box> boxes, void* scratch, const Context& context,
                  BoxList& list) {
  list.count = static_cast<int>(boxes.size());
  if (list.count <= BoxList::kInline) {
    std::ranges::copy(boxes, list.boxes.begin());
    return {};
  }
  list.uploaded = static_cast<const Box*>(scratch);
  return upload(scratch, boxes.data(), boxes.size_bytes(), context);
}

/// Returns their number.
int cut_planes(const RedactArgs& args, Pieces& pieces) {
  constexpr int kSamples = kWarp * kRedactRun;
  int count = 0;
  for (int i = 0; i < kComponents; ++i) {
    Pieces::OfPlane& own = pieces.planes[i];
    own.first = i < args.plane_count ? count : INT32_MAX;
    if (i >= args.plane_count) continue;
    const RedactPlane& plane = args.planes[i];
    const Rect part = plane.part(args.area);
    own.in_row = divide_up(part.right * plane.lanes, kSamples) - part.left * plane.lanes / kSamples;
    count += own.in_row * divide_up(bands_in(part.bottom) - part.top / kBandRows, kBlockRows);
  }
  return count;
}

int bytes_across_block(const RedactArgs& args, const RedactPlane& plane) {
  return std::min(args.block >> plane.shift.x, plane.groups) * plane.lanes * args.sample.bytes;
}

/// Each thread reads `piece` bytes at once, from a multiple of as many.
Teams make_teams(const RedactArgs& args, int piece) {
  Teams teams{.blocks = args.blocks_for(args.area)};
  const auto pieces_across = [&](const RedactPlane& plane) {
    const int bytes = bytes_across_block(args, plane);
    return divide_up(bytes + piece - std::gcd(bytes, piece), piece);
  };
  const int wanted = pieces_across(args.planes[0]) * divide_up(args.block, kAverageRows);
  teams.size_bits = std::countr_zero(std::bit_ceil<unsigned>(
      args.parts == 1 ? std::min(wanted, kAverageThreads) : kAverageThreads));
  for (int i = 0; i < args.plane_count; ++i) {
    const RedactPlane& plane = args.planes[i];
    const int across = std::min(pieces_across(plane), teams.size());
    teams.planes[i] = {across, divide_up(1 << 16, across), teams.size() / across,
                       divide_up(std::min(args.block >> plane.shift.y, plane.rows), args.parts)};
  }
  return teams;
}

Status average(const RedactArgs& args, const BoxList& boxes, const Context& context) {
  const bool is_wide = bytes_across_block(args, args.planes[0]) >= 32 &&
                       std::ranges::all_of(args.planes, [](const RedactPlane& plane) {
                         return plane.src.is_aligned_to(16);
                       });
  const Teams teams = make_teams(args, is_wide ? 16 : 4);
  const auto grid = [&](int columns) {
    return Grid{columns, teams.blocks.height(), args.plane_count};
  };
  const int runs = divide_up(teams.blocks.width(), kAverageThreads / teams.size());
  const Status status =
      launch(averagers[args.sample.bytes - 1][is_wide ? 1 : 0], grid(runs * args.parts),
             {kAverageThreads}, context, {args, teams, boxes});
  if (!status.ok() || args.parts == 1) return status;
  return launch(join_parts, grid(teams.blocks.width()), {kWarp, kComponents}, context,
                {args, teams});
}

Grid coverage_grid(int width, int height) {
  return {divide_up(width, kBlockThreads), bands_in(height)};
}

}  // namespace

Status threshold(const ThresholdArgs& args, const Context& context) noexcept {
  return launch(thresholder, coverage_grid(args.image.width, args.height), {kBlockThreads}, context,
                {args});
}

Status make_coverage(const CoverageArgs& args, const Context& context) noexcept {
  BoxList boxes{};
  if (const Status status = list_boxes(args.boxes, args.box_scratch, context, boxes); !status.ok())
    return status;
  return launch(coverage_maker, coverage_grid(args.width, args.height), {kBlockThreads}, context,
                {args, boxes});
}

Status redact(const RedactArgs& args, const Context& context) noexcept {
  BoxList boxes{};
  Status status = list_boxes(args.boxes, args.box_scratch, context, boxes);
  if (status.ok() && args.style != Style::kFill) status = average(args, boxes, context);
  if (!status.ok()) return status;
  Pieces pieces{};
  const int count = cut_planes(args, pieces);
  return launch(redactors[static_cast<int>(args.style)][args.sample.bytes - 1], {count}, kBlock,
                context, {args, pieces, boxes});
}

}  // namespace cudaops::cuda
