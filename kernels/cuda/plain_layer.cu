// Compositing one layer that is neither scaled nor keyed, at the speed of the memory.
#include "cuda/backdrop.cuh"

namespace cudaops::cuda {
namespace {

/// kMost is the dearest method that the kernel is built for.
template <LayoutId kFrame, LayoutId kSource, int kWidth, int kHeight, Method kMost>
CUDAOPS_FORMULA void draw_plain_layer(const CompositeFrame& args, const Layer& layer) {
  using Frame = LayoutFor<kFrame, kWidth, kHeight, Model::kRgb>;
  using Source = LayoutFor<kSource, kWidth, kHeight, Model::kRgb>;
  const Image& image = args.target.src;
  const auto paint = [&](const auto& tile, const auto& part) {
    Frame frame;
    frame.load(image, tile);
    if (part.empty() && !args.alpha.converts()) return frame.store(image, args.target.dst, tile);
    Source source;
    source.load(layer.image, part.seen_from(layer.x, layer.y));
    Backdrop<kWidth, kHeight> backdrop(args.alpha);
    const auto draw_with = [&](Method method) {
      backdrop.each([&](int row, int column) {
        backdrop.read(args, row, column, frame);
        if (!part.has(row, column)) return;
        const Pixel pixel = decode(layer.image.coding, Source::reading(layer.image),
                                   source.codes(layer.image, row, column));
        backdrop.draw(args, row, column, method, layer.op,
                      fade(kFrame != kSource ? to_yuv(image.coding, pixel) : pixel,
                           without_matte(layer.alpha_mode), layer.opacity));
      });
    };
    kMost == Method::kOver || layer.op.method == Method::kOver ? draw_with(Method::kOver)
                                                               : draw_with(Method::kPorterDuff);
    backdrop.template write<true>(args, frame, tile);
  };
  const auto tile = thread_tile<Frame>(image, args.area);
  await_previous_kernel();
  if (layer.area.contains(tile.bounds())) return paint(tile, tile);
  if (args.area.overlaps(tile.bounds())) paint(tile.within(args.area), tile.within(layer.area));
}

}  // namespace

#define PLAIN_LAYER_KERNEL(frame, source, width, height, most, blocks)                             \
  extern "C" __global__ void __launch_bounds__(kBlockThreads, blocks)                              \
      composite_##source##_on_##frame##_##most(const __grid_constant__ PrefetchPlan ahead,         \
                                               const __grid_constant__ CompositeFrame args,        \
                                               const __grid_constant__ Layer layer) {              \
    prefetch(ahead);                                                                               \
    draw_plain_layer<LayoutId::frame, LayoutId::source, width, height, Method::most>(args, layer); \
  }
CUDAOPS_PLAIN_LAYER_VARIANTS(PLAIN_LAYER_KERNEL)

}  // namespace cudaops::cuda
