#include <thread>

#include "kernels/memory.h"
#include "support/test.h"

namespace test {
namespace {

struct Refusals {
  Memory src{256, 7};
  Memory dst{256, 9};
  Cudaops16u* from = src.at<Cudaops16u>();
  Cudaops16u* to = dst.at<Cudaops16u>();

  void expect(CudaopsStatus status, int wanted) const {
    EXPECT_EQ(int{status}, wanted);
    EXPECT(dst.read() == std::vector<std::uint8_t>(256, 9), "status ", wanted,
           " came with a write");
  }
};

TEST(image_calls_are_refused_with_npps_numbers_and_write_nothing) {
  const Refusals r;
  using Call =
      std::function<CudaopsStatus(Cudaops16u*, int, Cudaops16u*, int, CudaopsSize, CudaopsContext)>;
  const std::vector<Call> calls{
      cudaopsMulScale_16u_C4IR, cudaopsMulScale_16u_AC4IR, cudaopsAlphaPremul_16u_AC4R,
      [&](auto... args) { return cudaopsMulScale_16u_C4R(r.from, 16, args...); },
      [&](auto src, int src_step, auto dst, int dst_step, auto size, auto where) {
        return cudaopsAlphaComp_16u_AC4R(src, src_step, r.from, 16, dst, dst_step, size,
                                         CUDAOPS_OP_ALPHA_XOR, where);
      }};
  for (const Call& call : calls) {
    r.expect(call(nullptr, 16, r.to, 16, {2, 2}, context()), -8);
    r.expect(call(r.from, 16, nullptr, 16, {2, 2}, context()), -8);
    r.expect(call(r.from, 16, r.to, 16, {-1, 2}, context()), -6);
    r.expect(call(r.from, 16, r.to, 16, {2, -1}, context()), -6);
    r.expect(call(r.from, 16, r.to, 16, {0, 2}, context()), 0);
    r.expect(call(r.from, 16, r.to, 16, {2, 0}, context()), 0);
    r.expect(call(r.from, 14, r.to, 16, {2, 2}, context()), -14);
    r.expect(call(r.from, -16, r.to, 16, {2, 2}, context()), -14);
    r.expect(call(r.from, 16, r.to, 0, {2, 2}, context()), -14);
    r.expect(call(r.from, 16, r.to, 16, {INT32_MAX, 2}, context()), -14);
    r.expect(call(r.from, 17, r.to, 16, {2, 2}, context()), -108);
    r.expect(call(r.from, 16, r.dst.at<Cudaops16u>(1), 16, {2, 2}, context()), -1002);
    r.expect(call(r.from, 16, r.to, 16, {2, 2}, {static_cast<CudaopsBackend>(2), nullptr}), -9999);
  }
  for (const int op : {-1, 13}) {
    r.expect(cudaopsAlphaComp_16u_AC4R(r.from, 16, r.from, 16, r.to, 16, {2, 2},
                                       static_cast<CudaopsAlphaOp>(op), context()),
             -9999);
  }
}

TEST(reductions_are_refused_likewise) {
  const Refusals r;
  auto* from = r.src.at<float>();
  auto* to = r.dst.at<float>();
  auto* scratch = r.dst.at<Cudaops8u>(64);
  r.expect(cudaopsSumLn_32f(nullptr, 4, to, scratch, context()), -8);
  r.expect(cudaopsSumLn_32f(from, 4, nullptr, scratch, context()), -8);
  r.expect(cudaopsSumLn_32f(from, 4, to, nullptr, context()), -8);
  r.expect(cudaopsSumLn_32f(from, 0, to, scratch, context()), -6);
  r.expect(cudaopsSumLn_32f(r.src.at<float>(2), 4, to, scratch, context()), -1002);
  r.expect(cudaopsSumLn_32f64f(from, 4, r.dst.at<double>(4), scratch, context()), -1002);
  r.expect(cudaopsSumLn_32f(from, 4, to, scratch, {static_cast<CudaopsBackend>(-1), nullptr}),
           -9999);
  r.expect(cudaopsZeroCrossing_32f(from, 4, to, static_cast<CudaopsZCType>(3), scratch, context()),
           -1028);
  std::size_t bytes = 0;
  r.expect(cudaopsZeroCrossingGetBufferSize_32f(0, &bytes, context()), -6);
  r.expect(cudaopsZeroCrossingGetBufferSize_16s32f(4, nullptr, context()), -8);
}

TEST(cuda_without_a_current_context_is_an_error) {
  const Refusals r;
  std::size_t bytes = 0;
  const CudaopsContext cuda{CUDAOPS_BACKEND_CUDA, nullptr};
  const bool built_in = cudaopsSumLnGetBufferSize_32f(1, &bytes, cuda) == CUDAOPS_SUCCESS;
  CudaopsStatus status = CUDAOPS_SUCCESS;
  // A new thread has no context, whether or not there is a driver.
  std::thread([&] {
    status = cudaopsMulScale_16u_C1IR(r.from, 16, r.to, 16, {2, 2}, cuda);
  }).join();
  r.expect(status, built_in ? -1000 : -9999);
}

TEST(constants_have_their_names) {
  EXPECT_EQ(std::string(cudaopsStatusString(CUDAOPS_NO_ERROR)), "CUDAOPS_SUCCESS");
  EXPECT_EQ(std::string(cudaopsStatusString(CUDAOPS_STEP_ERROR)), "CUDAOPS_STEP_ERROR");
  EXPECT_EQ(std::string(cudaopsStatusString(static_cast<CudaopsStatus>(5))), "unknown");
  EXPECT_EQ(std::string(cudaopsAlphaOpString(static_cast<CudaopsAlphaOp>(6))),
            "CUDAOPS_OP_ALPHA_OVER_PREMUL");
  EXPECT_EQ(std::string(cudaopsAlphaOpString(static_cast<CudaopsAlphaOp>(13))), "unknown");
}

TEST(many_threads_get_their_own_results) {
  std::vector<float> results(16);
  std::vector<std::jthread> threads(16);
  for (int t = 0; t < 16; ++t) {
    threads[t] = std::jthread([&results, t] {
      const Memory samples(std::vector(50'000, std::exp2f(static_cast<float>(t))));
      const Memory pixels(4096, 255);
      const Memory scratch(4096, 0);
      const Memory result(sizeof(float), 0);
      for (int i = 0; i < 50; ++i) {
        cudaopsAlphaPremul_8u_AC4IR(pixels.at<Cudaops8u>(), 128, {32, 32}, context());
        cudaopsSumLn_32f(samples.at<float>(), 50'000, result.at<float>(), scratch.at<Cudaops8u>(),
                         context());
      }
      results[t] = result.first<float>();
    });
  }
  threads.clear();
  for (int t = 0; t < 16; ++t) EXPECT_NEAR(results[t], 50'000 * t * M_LN2, 0.01 * (t + 1));
}

}  // namespace
}  // namespace test
