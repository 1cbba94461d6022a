#include <pixman.h>

#include <memory>

#include "kernels/memory.h"
#include "reference/pixels.h"
#include "support/noise.h"

namespace test {
namespace {

using reference::Picture;

template <typename T>
Picture random_rgba(Random& random, CudaopsSize size) {
  const int slack = random.one_in(2) ? 0 : sizeof(T);
  const int padding = slack * random.between(0, 9);
  Picture picture(sizeof(T) == 1 ? "RGBA" : "RGBA64_LE", size.width, size.height, "", padding,
                  slack * random.between(0, 9));
  fill_with_noise(picture, random);
  return picture;
}

template <typename T>
struct Operand {
  explicit Operand(Picture source) : picture(std::move(source)), memory(picture.bytes()) {}

  T* data() const { return memory.at<T>(picture.info().offset[0]); }
  int step() const { return picture.info().stride[0]; }

  /// What is there now. Everything outside the pixels must be as it was.
  Picture result() const {
    Picture now = picture;
    now.bytes() = memory.read();
    Picture restored = now;
    for (int i = 0; i < now.width() * now.height(); ++i) {
      restored.set_pixel(i % now.width(), i / now.width(),
                         picture.pixel(i % now.width(), i / now.width()));
    }
    EXPECT(restored.bytes() == picture.bytes(), "a guard byte has changed");
    return now;
  }

  Picture picture;
  Memory memory;
};

template <typename T, typename Comp, typename Premul, typename PremulInPlace>
void check_random_case(int seed, Comp comp, Premul premul, PremulInPlace premul_in_place) {
  Random random(seed);
  const CudaopsSize size{random_width(random), random.between(1, 5)};
  const Operand<T> above(random_rgba<T>(random, size));
  const Operand<T> below(random_rgba<T>(random, size));
  const Operand<T> apart(random_rgba<T>(random, size));
  const Operand<T>& dst = *random.pick<const Operand<T>*>({&apart, &apart, &below, &above});

  const int op = seed % 14;
  std::vector<reference::Layer> layers;
  if (op <= CUDAOPS_OP_ALPHA_PREMUL) {
    layers.push_back({above.picture});
    EXPECT_EQ(comp(above.data(), above.step(), below.data(), below.step(), dst.data(), dst.step(),
                   size, static_cast<CudaopsAlphaOp>(op), context()),
              CUDAOPS_SUCCESS);
  } else {
    EXPECT_EQ(&dst == &below
                  ? premul_in_place(dst.data(), dst.step(), size, context())
                  : premul(below.data(), below.step(), dst.data(), dst.step(), size, context()),
              CUDAOPS_SUCCESS);
  }
  const std::string& name = reference::operator_names()[op];
  const auto wrong =
      mismatch(reference::composite(below.picture, layers, {name, "auto", "premultiplied"}),
               below.picture, dst.result());
  EXPECT(!wrong, name, ": ", *wrong);
}

TEST(every_operator_is_within_bounds_and_spares_its_guards) {
  on_each_target([] {
    for (int seed = 0; seed < rounds(280); ++seed) {
      check_random_case<Cudaops8u>(seed, cudaopsAlphaComp_8u_AC4R, cudaopsAlphaPremul_8u_AC4R,
                                   cudaopsAlphaPremul_8u_AC4IR);
      check_random_case<Cudaops16u>(seed, cudaopsAlphaComp_16u_AC4R, cudaopsAlphaPremul_16u_AC4R,
                                    cudaopsAlphaPremul_16u_AC4IR);
    }
  });
}

TEST(premultiplied_operators_agree_with_pixman_within_a_code) {
  constexpr int kSide = 128;
  Random random(1);
  const auto premultiplied_noise = [&] {
    Picture picture("RGBA", kSide, kSide);
    for (int i = 0; i < kSide * kSide; ++i) {
      const int alpha = random.one_in(4) ? 255 * random.between(0, 1) : random.between(0, 255);
      picture.set_pixel(
          i % kSide, i / kSide,
          {random.between(0, alpha), random.between(0, alpha), random.between(0, alpha), alpha});
    }
    return picture;
  };
  const auto wrap = [](Picture& picture) {
    return std::shared_ptr<pixman_image_t>(
        pixman_image_create_bits(PIXMAN_a8b8g8r8, kSide, kSide,
                                 reinterpret_cast<std::uint32_t*>(picture.bytes().data()),
                                 4 * kSide),
        pixman_image_unref);
  };
  int op = CUDAOPS_OP_ALPHA_OVER_PREMUL;
  for (const pixman_op_t theirs : {PIXMAN_OP_OVER, PIXMAN_OP_IN, PIXMAN_OP_OUT, PIXMAN_OP_ATOP,
                                   PIXMAN_OP_XOR, PIXMAN_OP_ADD}) {
    Operand<Cudaops8u> above(premultiplied_noise());
    Operand<Cudaops8u> below(premultiplied_noise());
    cudaopsAlphaComp_8u_AC4R(above.data(), above.step(), below.data(), below.step(), below.data(),
                             below.step(), {kSide, kSide}, static_cast<CudaopsAlphaOp>(op++),
                             context());
    const Picture ours = below.result();
    pixman_image_composite32(theirs, wrap(above.picture).get(), nullptr, wrap(below.picture).get(),
                             0, 0, 0, 0, 0, 0, kSide, kSide);
    for (std::size_t i = 0; i < ours.bytes().size(); ++i)
      EXPECT_NEAR(ours.bytes()[i], below.picture.bytes()[i], 1);
  }
}

}  // namespace
}  // namespace test
