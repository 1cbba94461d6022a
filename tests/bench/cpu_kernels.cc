#include <cudaops/cudaops.h>
#include <libyuv/planar_functions.h>
#include <pixman.h>

#include <cstring>

#include "bench/jobs.h"

namespace bench {
namespace {

constexpr CudaopsContext kCpu{CUDAOPS_BACKEND_CPU, nullptr};

/// 0 for inputs, 1 for outputs.
template <int kWhich>
Arena& arena() {
  static std::vector<std::uint8_t> memory = [] {
    std::vector<std::uint8_t> bytes(std::size_t{768} << 20);
    fill_with_noise(bytes.data(), bytes.size());
    return bytes;
  }();
  static Arena pieces(memory.data(), memory.size());
  return pieces;
}

int calls_for(const Size& size) { return static_cast<int>(2 * k8k.pixels() / size.pixels()); }

/// Times body(a, b, dst) on RGBA frames.
template <typename Body>
Timing on_frames(const Size& size, Body body) {
  return [=] {
    const std::size_t bytes = 4 * size.pixels();
    return time_calls(calls_for(size), [&](int) {
      body(arena<0>().take(bytes), arena<0>().take(bytes), arena<1>().take(bytes));
    });
  };
}

void pixman_over(const Size& size, std::uint8_t* src, std::uint8_t* dst) {
  const auto wrap = [&](std::uint8_t* pixels) {
    return pixman_image_create_bits(PIXMAN_a8r8g8b8, size.width, size.height,
                                    reinterpret_cast<std::uint32_t*>(pixels), 4 * size.width);
  };
  pixman_image_t* above = wrap(src);
  pixman_image_t* below = wrap(dst);
  pixman_image_composite32(PIXMAN_OP_OVER, above, nullptr, below, 0, 0, 0, 0, 0, 0, size.width,
                           size.height);
  pixman_image_unref(above);
  pixman_image_unref(below);
}

}  // namespace

void add_cpu_kernels() {
  using Bytes = std::uint8_t*;
  for (const Size& size : kSizes) {
    const Table table{"CPU kernels on one thread", "Peer", ""};
    const CudaopsSize roi{size.width, size.height};
    const int step = 4 * size.width;
    add_row(table, size, "Premultiplied over in place; pixman",
            on_frames(size,
                      [=](Bytes a, Bytes, Bytes dst) {
                        cudaopsAlphaComp_8u_AC4R(a, step, dst, step, dst, step, roi,
                                                 CUDAOPS_OP_ALPHA_OVER_PREMUL, kCpu);
                      }),
            on_frames(size, [=](Bytes a, Bytes, Bytes dst) { pixman_over(size, a, dst); }));
    add_row(table, size, "Multiply RGBA; libyuv",
            on_frames(size,
                      [=](Bytes a, Bytes b, Bytes dst) {
                        cudaopsMulScale_8u_C4R(a, step, b, step, dst, step, roi, kCpu);
                      }),
            on_frames(size, [=](Bytes a, Bytes b, Bytes dst) {
              libyuv::ARGBMultiply(a, step, b, step, dst, step, roi.width, roi.height);
            }));
  }

  for (const Job& job : jobs()) {
    const auto ours = [&job] {
      const Workbench bench{&cudaops::cpu_backend(), {}, &arena<0>(), &arena<1>()};
      return time_calls(4, [&](int) { job.run(bench, k4k); });
    };
    const auto copy = [bytes = static_cast<std::size_t>(job.bytes_per_pixel / 2 *
                                                        static_cast<double>(k4k.pixels()))] {
      return time_calls(
          8, [&](int) { std::memcpy(arena<1>().take(bytes), arena<0>().take(bytes), bytes); });
    };
    add_row({"CPU formats on one thread", "", "memcpy"}, k4k, job.name, ours, nullptr, copy);
  }
}

}  // namespace bench
