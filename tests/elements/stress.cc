#include "elements/stress_run.h"
#include "support/test.h"

namespace test {
namespace {

TEST(random_operations_cause_no_error_hang_or_wrong_frame) { run_stress(); }

}  // namespace
}  // namespace test
