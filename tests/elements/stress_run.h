// Threads that do seeded random things to a pipeline of all four elements, while every frame that
// leaves it is checked. A seed fixes what each thread does, though not how the threads interleave.
#pragma once

namespace test {

/// 4,000 operations, times CUDAOPS_TEST_EFFORT. Prints what was done.
void run_stress();

}  // namespace test
