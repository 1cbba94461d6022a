#include "elements/stress_run.h"
#include "fake_cuda/tidy.h"

namespace test {
namespace {

TEST(random_operations_misuse_and_leak_nothing_of_the_driver) {
  run_stress();
  EXPECT_EQ(fake_cuda::take_misuses(), {});
  // The one that the sources' buffers are made in.
  EXPECT_EQ(fake_cuda::alive(), {"context"});
}

}  // namespace
}  // namespace test
