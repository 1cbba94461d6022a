#include <bit>

#include "cuda/launch_tiles.h"

extern "C" const unsigned long long turn_fatbin[];

namespace cudaops::cuda {
namespace {

Module turn_module{turn_fatbin};
Kernel turn_plane{&turn_module, "turn_plane"};

std::uintptr_t offsets_of(const Plane& plane) {
  return reinterpret_cast<std::uintptr_t>(plane.data) | plane.stride;
}

}  // namespace

Status turn(const TurnArgs& args, const Context& context) noexcept {
  const int word_bytes = 1 << std::countr_zero(offsets_of(args.src) | offsets_of(args.dst) |
                                               args.src_step | args.bytes | 4);
  const Grid blocks{static_cast<unsigned>(divide_up(args.window.width(), kBlockColumns)),
                    static_cast<unsigned>(divide_up(args.window.height(), kTurnRows))};
  return launch(turn_plane, blocks, kBlock, context, {args, word_bytes});
}

}  // namespace cudaops::cuda
