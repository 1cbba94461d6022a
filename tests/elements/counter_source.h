// `countersrc`: a source for tests of timing. Frame n is GRAY8, 2x2, and all of value n % 256.
//
// Properties: fps; frames (0 for endless); key-interval, to which KEY_UNIT seeks snap; live;
// seekable; delay, the milliseconds before its first frame.
#pragma once

namespace test {

void register_counter_source();

}  // namespace test
