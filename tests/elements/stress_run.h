// Threads that do seeded random things to a pipeline of all the elements, while every frame that
// leaves it is checked. A seed fixes what each thread does, though not how the threads interleave.
#pragma once

namespace test {

/// 12 rounds of 1,000 operations, times CUDAOPS_TEST_EFFORT, each among other neighbours. They
/// start at the seed CUDAOPS_TEST_FIRST_SEED. Prints what was done.
void run_stress();

}  // namespace test
