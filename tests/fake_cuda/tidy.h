// The check that ends each test on the stand-in driver.
#pragma once

#include "fake_cuda/driver/control.h"
#include "support/test.h"

namespace test {

/// By the end of its scope the driver must have been used rightly, and have got everything back.
struct Tidy {
  ~Tidy() {
    EXPECT_EQ(fake_cuda::take_misuses(), {});
    EXPECT_EQ(fake_cuda::alive(), {});
    EXPECT_EQ(fake_cuda::pushed_contexts(), 0);
  }
};

}  // namespace test
