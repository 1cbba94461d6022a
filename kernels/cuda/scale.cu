// Scaling. A block makes part of one output row, from source columns that it filters into shared
// memory a batch at a time.
#include "cuda/any_format.cuh"

namespace cudaops::cuda {
namespace {

CUDAOPS_FORMULA Pixel filter_down(const ScaleArgs& args, int x, int y, int begin, int end) {
  const TriangleFilter down = vertical_filter(args);
  WeightedMean column = WeightedMean::empty();
  for (int row = begin; row < end; ++row) {
    AnyFormat<1, 1> source;
    source.load(args.src, {x, {row}, {1}});
    column.add(read_layer(args.src.coding, reading_of(args.src), args.alpha_mode, {},
                          source.codes(args.src, 0, 0)),
               filter_weight(down, y, row));
  }
  return column.mean();
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kScaleThreads)
    scale(const __grid_constant__ ScaleArgs args) {
  __shared__ Pixel columns[kScaleThreads];
  const TriangleFilter across = horizontal_filter(args);
  const TriangleFilter down = vertical_filter(args);
  const int thread = static_cast<int>(threadIdx.x);
  const int first = args.window.left + static_cast<int>(blockIdx.x) * kScaleThreads;
  const int last = min(first + kScaleThreads, args.window.right) - 1;
  const int x = min(first + thread, last);
  const int y = args.window.top + static_cast<int>(blockIdx.y);
  const int begin = across.begin(x);
  const int end = across.end(x);
  const int first_row = down.begin(y);
  const int end_row = down.end(y);

  WeightedMean mean = WeightedMean::empty();
  const int block_end = across.end(last);
  for (int batch = across.begin(first); batch < block_end; batch += kScaleThreads) {
    if (batch + thread < block_end) {
      columns[thread] = filter_down(args, batch + thread, y, first_row, end_row);
    }
    __syncthreads();
    for (int source = max(begin, batch); source < min(end, batch + kScaleThreads); ++source) {
      mean.add(columns[source - batch], filter_weight(across, x, source));
    }
    __syncthreads();
  }
  if (first + thread > last) return;

  const Pixel pixel = mean.mean();
  const float values[] = {pixel.colour[0], pixel.colour[1], pixel.colour[2], pack_alpha(pixel)};
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c) {
    if (c > 0 && args.grey) break;
    reinterpret_cast<float*>(args.dst[c].row(blockIdx.y))[x - args.window.left] = values[c];
  }
}

}  // namespace cudaops::cuda
