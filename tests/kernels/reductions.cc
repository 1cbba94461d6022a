#include <cfloat>

#include "kernels/memory.h"
#include "reference/meters.h"
#include "support/test.h"

namespace test {
namespace {

/// Calls function(src, length, result, scratch), with dirty scratch of the stated size at an odd
/// address.
template <typename Result, typename Sample, typename Function>
Result reduce(const Sample* src, std::size_t length, Function function) {
  std::size_t bytes = 0;
  EXPECT_EQ(cudaopsSumLnGetBufferSize_32f(length, &bytes, context()), CUDAOPS_SUCCESS);
  const Memory scratch(bytes + 1, 0xFF);
  const Memory result(sizeof(Result), 0x55);
  EXPECT_EQ(function(src, length, result.at<Result>(), scratch.at<Cudaops8u>(1)), CUDAOPS_SUCCESS);
  return result.first<Result>();
}

template <typename Sample, typename Result>
using SumLn = CudaopsStatus (*)(const Sample*, size_t, Result*, Cudaops8u*, CudaopsContext);

template <typename Sample, typename Result>
Result sum_ln(SumLn<Sample, Result> function, const Sample* src, std::size_t length) {
  return reduce<Result>(src, length, [&](auto... args) { return function(args..., context()); });
}

/// Leaves out the first `lead` samples, which moves the start off its alignment.
template <typename Sample, typename Result>
void check_sum_ln(SumLn<Sample, Result> function, const std::vector<Sample>& samples,
                  std::size_t lead = 0) {
  const std::vector<double> used(samples.begin() + lead, samples.end());
  const reference::LogSum wanted = reference::sum_ln(used);
  const long double n = used.size();
  const long double bound = sizeof(Sample) == 8 ? 1e-13 * wanted.magnitude + n * 0x1p-52
                                                : 2e-7 * std::max(n, wanted.magnitude);
  const Result result = sum_ln(function, Memory(samples).at<Sample>() + lead, used.size());
  EXPECT_NEAR(result, wanted.sum, bound);
  const std::vector<Sample> moved(samples.begin() + lead, samples.end());
  EXPECT_NEAR(sum_ln(function, Memory(moved).at<Sample>(), used.size()), result, 0);
}

template <typename Sample>
float crossings(const Sample* src, std::size_t length, int mode) {
  return reduce<float>(
      src, length, [&](const Sample* from, std::size_t count, float* result, Cudaops8u* scratch) {
        const auto type = static_cast<CudaopsZCType>(mode);
        if constexpr (std::is_integral_v<Sample>) {
          return cudaopsZeroCrossing_16s32f(from, count, result, type, scratch, context());
        } else {
          return cudaopsZeroCrossing_32f(from, count, result, type, scratch, context());
        }
      });
}

template <typename Sample>
void check_crossings(const std::vector<Sample>& samples, std::size_t lead) {
  const std::vector<double> used(samples.begin() + lead, samples.end());
  const Memory memory(samples);
  int mode = 0;
  for (const char* name : {"zcr", "xor", "zcc"}) {
    EXPECT_NEAR(crossings(memory.at<Sample>() + lead, used.size(), mode++),
                reference::crossings(used, name), 0);
  }
}

template <typename Sample, typename Draw>
std::vector<Sample> signal_of(std::size_t length, Draw draw) {
  std::vector<Sample> samples(length);
  for (Sample& sample : samples) sample = static_cast<Sample>(draw());
  return samples;
}

std::size_t random_length(Random& random) {
  return random.between(1, random.pick<int>({5, 70, 700, 40'000}));
}

TEST(sums_are_within_bounds_and_do_not_depend_on_the_address) {
  on_each_target([] {
    for (int seed = 0; seed < rounds(60); ++seed) {
      Random random(seed);
      const std::size_t lead = random.between(0, 9);
      const std::size_t length = lead + random_length(random);
      // From samples a hair away from 1, to the whole range of the type with its denormals.
      const double spread = random.pick<double>({1e-9, 1e-3, 0.05, 1});
      const auto floats =
          signal_of<float>(length, [&] { return std::exp2(spread * random.real(-148, 127)); });
      check_sum_ln(cudaopsSumLn_32f, floats, lead);
      check_sum_ln(cudaopsSumLn_32f64f, floats, lead);
      check_sum_ln(
          cudaopsSumLn_64f,
          signal_of<double>(length, [&] { return std::exp2(spread * random.real(-1073, 1023)); }),
          lead);
      check_sum_ln(
          cudaopsSumLn_16s32f,
          signal_of<Cudaops16s>(length, [&] { return random.real(1, 1 + 32766 * spread); }), lead);
    }
  });
}

TEST(samples_without_a_logarithm_give_infinity_or_nan) {
  const std::vector<std::vector<double>> cases{{0},
                                               {-0.0},
                                               {-1},
                                               {-1e-42},
                                               {NAN},
                                               {-NAN},
                                               {INFINITY},
                                               {-INFINITY},
                                               {0, INFINITY},
                                               {0, -1},
                                               {FLT_MAX, FLT_TRUE_MIN}};
  on_each_target([&] {
    for (const std::vector<double>& specials : cases) {
      const Note note(text(specials));
      std::vector<double> samples(5000, 3);
      for (std::size_t i = 0; i < specials.size(); ++i) samples[4999 - 4321 * i] = specials[i];
      check_sum_ln(cudaopsSumLn_64f, samples);
      check_sum_ln(cudaopsSumLn_32f, std::vector<float>(samples.begin(), samples.end()));
    }
    for (const std::vector<Cudaops16s>& samples :
         {std::vector<Cudaops16s>{5, 0, 7}, {5, -32768, 7}, {-2, -2}}) {
      check_sum_ln(cudaopsSumLn_16s32f, samples);
    }
  });
}

TEST(a_long_flat_signal_does_not_drift) {
  for (const float value : {0.5F, 1.0000001F, 0.99999994F, 1.7F}) {
    check_sum_ln(cudaopsSumLn_32f, std::vector(std::size_t{3840} * 2160, value));
  }
}

TEST(crossings_are_exact) {
  on_each_target([] {
    for (int seed = 0; seed < rounds(60); ++seed) {
      Random random(seed);
      const std::size_t lead = random.between(0, 9);
      const std::size_t length = lead + random_length(random);
      const std::vector<int> codes{-32768, -1, 0, 1, 32767};
      const std::vector<float> values{-INFINITY, -1, -FLT_TRUE_MIN, -0.0F, 0, 1e-30F, 2, NAN, -NAN};
      check_crossings(signal_of<Cudaops16s>(length, [&] { return random.pick(codes); }), lead);
      check_crossings(signal_of<float>(length, [&] { return random.pick(values); }), lead);
    }
  });
}

TEST(counts_stay_exact_past_the_integers_of_a_float) {
  std::size_t i = 0;
  const auto samples = signal_of<Cudaops16s>((1 << 25) + 5, [&] { return i++ % 2 == 0 ? 1 : -1; });
  EXPECT_NEAR(crossings(Memory(samples).at<Cudaops16s>(), samples.size(), CUDAOPS_ZC_R),
              (1 << 25) + 4, 0);
}

}  // namespace
}  // namespace test
