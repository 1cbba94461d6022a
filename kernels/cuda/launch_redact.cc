#include <bit>
#include <numeric>

#include "cuda/launches.h"
#include "cuda/redact_params.h"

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
BoxList list_boxes(std::span<const Box> boxes, void* scratch, Queue& queue) {
  BoxList list{static_cast<int>(boxes.size())};
  if (list.count <= BoxList::kInline) {
    std::ranges::copy(boxes, list.boxes.begin());
  } else {
    list.uploaded = static_cast<const Box*>(scratch);
    queue.upload(scratch, std::as_bytes(boxes));
  }
  return list;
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

void average(const RedactArgs& args, const BoxList& boxes, Queue& queue) {
  const bool is_wide = bytes_across_block(args, args.planes[0]) >= 32 &&
                       std::ranges::all_of(args.planes, [](const RedactPlane& plane) {
                         return plane.src.is_aligned_to(16);
                       });
  const Teams teams = make_teams(args, is_wide ? 16 : 4);
  const auto grid = [&](int columns) {
    return Grid{columns, teams.blocks.height(), args.plane_count};
  };
  const int runs = divide_up(teams.blocks.width(), kAverageThreads / teams.size());
  queue.launch(averagers[args.sample.bytes - 1][is_wide ? 1 : 0], grid(runs * args.parts),
               {kAverageThreads}, {args, teams, boxes});
  if (args.parts == 1) return;
  queue.launch(join_parts, grid(teams.blocks.width()), {kWarp, kComponents}, {args, teams});
}

Grid coverage_grid(int width, int height) {
  return {divide_up(width, kBlockThreads), bands_in(height)};
}

}  // namespace

void threshold(const ThresholdArgs& args, Queue& queue) {
  queue.launch(thresholder, coverage_grid(args.image.width, args.height), {kBlockThreads}, {args});
}

void make_coverage(const CoverageArgs& args, Queue& queue) {
  const BoxList boxes = list_boxes(args.boxes, args.box_scratch, queue);
  queue.launch(coverage_maker, coverage_grid(args.width, args.height), {kBlockThreads},
               {args, boxes});
}

void redact(const RedactArgs& args, Queue& queue) {
  const BoxList boxes = list_boxes(args.boxes, args.box_scratch, queue);
  if (args.style != Style::kFill) average(args, boxes, queue);
  Pieces pieces{};
  const int count = cut_planes(args, pieces);
  queue.launch(redactors[static_cast<int>(args.style)][args.sample.bytes - 1], {count}, kBlock,
               {args, pieces, boxes});
}

}  // namespace cudaops::cuda
