// Lengths and offsets beyond 32 bits. These take 4 GiB of memory.
#include "kernels/memory.h"
#include "support/test.h"

namespace test {
namespace {

TEST(a_signal_longer_than_an_int_is_read_to_its_end) {
  constexpr std::size_t kLength = (std::size_t{1} << 31) + 77;
  const Memory samples(2 * kLength, 0x01);
  const Memory scratch(1 << 20, 0);
  const Memory result(sizeof(float), 0);
  cudaopsSumLn_16s32f(samples.at<Cudaops16s>(), kLength, result.at<float>(),
                      scratch.at<Cudaops8u>(), context());
  const double wanted = static_cast<double>(kLength) * std::log(0x0101);
  EXPECT_NEAR(result.first<float>(), wanted, 2e-7 * wanted);

  // Rows 2^31 - 2 bytes apart: zeroing one sample in each makes three dips.
  constexpr int kStep = INT32_MAX - 1;
  const Memory zero(2, 0);
  EXPECT_EQ(cudaopsMulScale_16u_C1IR(zero.at<Cudaops16u>(), 0, samples.at<Cudaops16u>(100), kStep,
                                     {1, 3}, context()),
            CUDAOPS_SUCCESS);
  cudaopsZeroCrossing_16s32f(samples.at<Cudaops16s>(), kLength, result.at<float>(), CUDAOPS_ZC_C,
                             scratch.at<Cudaops8u>(), context());
  EXPECT_NEAR(result.first<float>(), 3, 0);
}

}  // namespace
}  // namespace test
