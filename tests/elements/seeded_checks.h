// Each draws a job from its seed, and holds what an element makes of it against the reference, on
// each Highway target or on CUDA. Their suites and the checkasm share them.
#pragma once

namespace test {

void check_audio(int seed);
void check_conversion(int seed);
void check_crossings(int seed);
void check_rectangles(int seed);
void check_redaction(int seed);
void check_statistics(int seed);
void check_sums(int seed);

}  // namespace test
