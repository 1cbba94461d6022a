// Tests on top of gst-check. A test program runs as `PROGRAM cpu|cuda [SUITE]`, where a suite is
// a file's stem. With `cuda` and no GPU it exits with 77, which Meson reports as a skip. The
// program that is linked with the stand-in driver takes `stand-in` instead.
#pragma once

#include <gst/check/gstcheck.h>
// That macro would rewrite the standard streams.
#undef fail

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace test {

bool on_cuda();
/// The CUDA back end is under test, but its kernels compute nothing.
bool on_stand_in();

/// Each program says how to find out.
bool gpu_is_usable();

/// Runs body on CUDA, or once for each Highway target that this processor has.
void on_each_target(const std::function<void()>& body);

bool register_test(const char* file, void (*add)(TCase*)) noexcept;

/// The number of random cases to try: `usual`, times CUDAOPS_TEST_EFFORT if that is set.
int rounds(int usual);

template <typename T>
std::ostream& operator<<(std::ostream& stream, const std::vector<T>& values) {
  stream << '(';
  using Printed = std::conditional_t<std::is_same_v<T, std::uint8_t>, int, const T&>;
  for (std::size_t i = 0; i < values.size(); ++i)
    stream << (i > 0 ? ", " : "") << static_cast<Printed>(values[i]);
  return stream << ')';
}

template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.precision(17);
  (stream << ... << parts);
  return stream.str();
}

/// While it lives, failures quote it: what is needed to replay the case.
class Note {
 public:
  explicit Note(std::string note);
  Note(const Note&) = delete;
  Note& operator=(const Note&) = delete;
  ~Note();
};

[[noreturn]] void report_failure(const char* file, int line, const std::string& what);

/// Fails, saying `hang`, if the condition does not come true. Only a hang takes that long.
void wait_until(const std::function<bool()>& condition, const char* hang);

class Random {
 public:
  explicit Random(int seed) : note_(text("seed ", seed)), engine_(seed) {}

  void reseed(int seed) { engine_.seed(seed); }

  int between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  double real(double least, double most) {
    return std::uniform_real_distribution(least, most)(engine_);
  }
  bool one_in(int n) { return between(1, n) == 1; }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  Note note_;
  std::mt19937 engine_;
};

}  // namespace test

#define TEST(name)                                                                      \
  static void name##_body();                                                            \
  GST_START_TEST(name) { name##_body(); }                                               \
  GST_END_TEST                                                                          \
  static const bool name##_is_registered =                                              \
      test::register_test(__FILE__, [](TCase* tests) { tcase_add_test(tests, name); }); \
  static void name##_body()

#define EXPECT(condition, ...)                    \
  ((condition)                                    \
       ? void()                                   \
       : test::report_failure(__FILE__, __LINE__, \
                              test::text(#condition " fails" __VA_OPT__(": ", __VA_ARGS__))))

#define EXPECT_EQ(actual, ...)                                        \
  do {                                                                \
    const auto got_ = (actual); /* NOLINT(*-copy-initialization) */   \
    const std::remove_cvref_t<decltype(got_)>& wanted_ = __VA_ARGS__; \
    EXPECT(got_ == wanted_, #actual " is ", got_, ", not ", wanted_); \
  } while (false)

#define EXPECT_NEAR(actual, wanted, bound)                                                        \
  do {                                                                                            \
    const long double got_ = (actual);                                                            \
    const long double wanted_ = (wanted);                                                         \
    EXPECT(std::isfinite(wanted_) ? std::abs(got_ - wanted_) <= (bound)                           \
                                  : got_ == wanted_ || (std::isnan(got_) && std::isnan(wanted_)), \
           #actual " is ", got_, ", not ", wanted_, " within ", (bound));                         \
  } while (false)
