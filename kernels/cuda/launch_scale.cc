#include "cuda/launch_tiles.h"

extern "C" const unsigned long long scale_fatbin[];

namespace cudaops::cuda {
namespace {

Module scale_module{scale_fatbin};
Kernel scale_pixels{&scale_module, "scale_pixels"};
Kernel scale_codes{&scale_module, "scale_codes"};
Kernel scale_steeply{&scale_module, "scale_steeply"};

}  // namespace

Status scale(const ScaleArgs& args, const Context& context) noexcept {
  if (args.scaling.is_steep())
    return launch(scale_steeply, blocks_for(args.window, {1, 1}), kBlock, context, {args});
  const Grid blocks = blocks_for(args.window, kFilterTile);
  if (args.scaling.kind == Scaling::Kind::kCodes)
    return launch(scale_codes, blocks, kBlock, context, {args});
  return launch(scale_pixels, blocks, kBlock, context,
                {args, layout_of(args.src, args.alpha_mode)});
}

bool scales_as_it_draws(const Target& target) noexcept {
#define FRAME_ID(frame) LayoutId::frame,
  constexpr std::array kFrames{CUDAOPS_SCALING_FRAMES(FRAME_ID)};
  return std::ranges::count(kFrames, layout_of(target)) != 0;
}

}  // namespace cudaops::cuda

cudaops::Status cudaops::load_cuda_kernels() noexcept { return prepare(cuda::scale_steeply); }
