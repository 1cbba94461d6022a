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
Kernel averagers[2] = {{&average_module, "average_1"}, {&average_module, "average_2"}};
Kernel join_parts{&average_module, "join_parts"};
Kernel marker{&stencil_module, "mark"};
Kernel stencil_maker{&stencil_module, "make_stencil"};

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

/// `cut` sizes a sheet's pieces, and returns how many there are down it. Returns their number.
template <typename Cut>
unsigned cut_sheets(const Veil& veil, Pieces& pieces, Cut cut) {
  int count = 0;
  for (int i = 0; i < kComponents; ++i) {
    Pieces::OfSheet& own = pieces.sheets[i];
    own.first = i < veil.sheet_count ? count : INT32_MAX;
    if (i >= veil.sheet_count) continue;
    const int down = cut(veil.sheets[i], own);
    count += down * own.in_row;
  }
  return count;
}

Status average(const HideArgs& args, const BoxList& boxes, const Context& context) {
  const Veil& veil = args.veil;
  const Rect blocks = veil.blocks_for(veil.area);
  const PartSums parts{parts_of_block(veil), static_cast<std::uint32_t*>(args.sum_scratch)};
  Pieces pieces{};
  const unsigned count = cut_sheets(veil, pieces, [&](const Sheet& sheet, Pieces::OfSheet& own) {
    const int samples = (veil.block >> sheet.shift.x) * sheet.lanes;
    const int rows = veil.block >> sheet.shift.y;
    const int wanted_rows = std::max(kAverageRows / rows, 1);
    own.width = std::clamp(kAverageSamples / (samples * rows * wanted_rows), 1, blocks.width());
    own.height = std::clamp(kAverageSums / (own.width * sheet.lanes), 1, wanted_rows);
    own.in_row = divide_up(blocks.width(), own.width);
    return divide_up(blocks.height(), own.height);
  });
  const Status status =
      launch(averagers[veil.sample.bytes - 1], {count, static_cast<unsigned>(parts.parts)},
             {kAverageThreads}, context, {veil, pieces, parts, boxes});
  if (!status.ok() || parts.parts == 1) return status;
  return launch(join_parts,
                {static_cast<unsigned>(blocks.width() * blocks.height()),
                 static_cast<unsigned>(veil.sheet_count)},
                {kWarp, kComponents}, context, {veil, parts});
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
  const unsigned count = cut_sheets(veil, pieces, [&](const Sheet& sheet, Pieces::OfSheet& own) {
    constexpr int kSamples = kWarp * kHideRun;
    const Rect part = sheet.part(veil.area);
    own.in_row = divide_up(part.right * sheet.lanes, kSamples) - part.left * sheet.lanes / kSamples;
    return divide_up(bands_in(part.bottom) - part.top / kBandRows, kBlockRows);
  });
  return launch(hiders[static_cast<int>(veil.style)][veil.sample.bytes - 1], {count}, kBlock,
                context, {veil, pieces, boxes});
}

}  // namespace cudaops::cuda
