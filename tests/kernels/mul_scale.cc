#include <cstring>

#include "kernels/memory.h"
#include "support/test.h"

namespace test {
namespace {

template <typename T>
struct Variant {
  CudaopsStatus (*apart)(const T*, int, const T*, int, T*, int, CudaopsSize, CudaopsContext);
  CudaopsStatus (*in_place)(const T*, int, T*, int, CudaopsSize, CudaopsContext);
  int channels;
  bool keeps_alpha = false;
};

#define VARIANT(name, ...) \
  { cudaopsMulScale_##name##R, cudaopsMulScale_##name##IR, __VA_ARGS__ }

/// Rows at a random stride and offset, among random guard samples.
template <typename T>
struct Rows {
  Rows(Random& random, int length, int rows, bool repeated)
      : lead(random.one_in(2) ? 0 : random.between(0, 17)),
        stride(repeated ? 0
                        : random.pick<int>(
                              {length, (length + 15) / 16 * 16, length + random.between(1, 9)})),
        samples(lead + stride * (rows - 1) + length + random.between(0, 1) * 20) {
    for (T& sample : samples) sample = random.one_in(8) ? T(-1) : random.between(0, T(-1));
  }

  T& at(int x, int y) { return samples[lead + y * stride + x]; }
  int step() const { return stride * sizeof(T); }
  T* in(const Memory& memory) const { return memory.at<T>() + lead; }

  int lead;
  int stride;
  std::vector<T> samples;
};

template <typename T>
void check_case(Random& random, const Variant<T>& variant, CudaopsSize size, bool in_place) {
  const int length = size.width * variant.channels;
  Rows<T> a(random, length, size.height, random.one_in(8));
  Rows<T> b(random, length, size.height, random.one_in(8));
  Rows<T> dst(random, length, size.height, false);
  const Memory a_memory(a.samples);
  const Memory b_memory(b.samples);
  const Memory dst_memory(dst.samples);

  EXPECT_EQ(in_place ? variant.in_place(a.in(a_memory), a.step(), dst.in(dst_memory), dst.step(),
                                        size, context())
                     : variant.apart(a.in(a_memory), a.step(), b.in(b_memory), b.step(),
                                     dst.in(dst_memory), dst.step(), size, context()),
            CUDAOPS_SUCCESS);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < length; ++x) {
      if (variant.keeps_alpha && x % 4 == 3) continue;
      dst.at(x, y) = std::uint64_t{a.at(x, y)} * (in_place ? dst : b).at(x, y) / T(-1);
    }
  }
  EXPECT(std::memcmp(dst_memory.read().data(), dst.samples.data(),
                     dst.samples.size() * sizeof(T)) == 0);
}

template <typename T>
void check_random_case(const std::vector<Variant<T>>& variants, int seed) {
  Random random(seed);
  const Variant<T> variant = random.pick(variants);
  const CudaopsSize size{random.between(1, random.one_in(6) ? 700 : 70), random.between(1, 6)};
  check_case(random, variant, size, random.one_in(2));
}

TEST(every_pair_of_bytes_gives_the_floor) {
  std::vector<std::uint8_t> a(65536);
  std::vector<std::uint8_t> b(65536);
  for (int i = 0; i < 65536; ++i) {
    a[i] = i % 256;
    b[i] = i / 256;
  }
  on_each_target([&] {
    const Memory src(a);
    const Memory src_dst(b);
    cudaopsMulScale_8u_C1IR(src.at<Cudaops8u>(), 256, src_dst.at<Cudaops8u>(), 256, {256, 256},
                            context());
    const std::vector<std::uint8_t> product = src_dst.read();
    for (int i = 0; i < 65536; ++i) EXPECT_EQ(int{product[i]}, a[i] * b[i] / 255);
  });
}

TEST(any_size_stride_and_start_is_exact_and_spares_its_guards) {
  on_each_target([] {
    for (int seed = 0; seed < rounds(400); ++seed) {
      check_random_case<Cudaops8u>(
          {VARIANT(8u_C1, 1), VARIANT(8u_C3, 3), VARIANT(8u_C4, 4), VARIANT(8u_AC4, 4, true)},
          seed);
      check_random_case<Cudaops16u>(
          {VARIANT(16u_C1, 1), VARIANT(16u_C3, 3), VARIANT(16u_C4, 4), VARIANT(16u_AC4, 4, true)},
          seed);
    }
  });
}

TEST(an_image_large_enough_to_be_written_past_the_cache_is_exact) {
  int seed = 0;
  on_each_target([&] {
    Random random(seed++);
    check_case<Cudaops8u>(random, VARIANT(8u_C3, 3), {1401, 4000}, false);
    // Rows shorter than the widest vector.
    check_case<Cudaops16u>(random, VARIANT(16u_C1, 1), {27, 311'000}, false);
  });
}

TEST(an_image_taller_than_any_grid_is_done_to_its_last_row) {
  constexpr int kRows = 600'001;
  const Memory src(1, 128);
  const Memory src_dst(kRows, 255);
  EXPECT_EQ(cudaopsMulScale_8u_C1IR(src.at<Cudaops8u>(), 0, src_dst.at<Cudaops8u>(), 1, {1, kRows},
                                    context()),
            CUDAOPS_SUCCESS);
  EXPECT(src_dst.read() == std::vector<std::uint8_t>(kRows, 128));
}

}  // namespace
}  // namespace test
