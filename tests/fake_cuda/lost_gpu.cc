// From each driver call in turn, every call fails.
#include "fake_cuda/trial.h"

namespace test {
namespace {

TEST(a_gpu_that_is_lost_gives_one_error_and_leaks_nothing) {
  fail_each_call(true, [](const Failure&, const std::vector<std::string>& errors, bool whole) {
    EXPECT(errors.size() == 1 || (errors.empty() && whole), errors);
  });
}

}  // namespace
}  // namespace test
