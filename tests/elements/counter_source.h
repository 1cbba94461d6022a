// `countersrc`: a source for tests of timing. Every byte of frame n is n % 256, and its offset is
// n.
//
// Properties: fps; frames (0 for endless); key-interval, to which KEY_UNIT seeks snap; live;
// seekable; delay, the milliseconds before its first frame; shape, an index into kCounterShapes
// that may change while playing.
#pragma once

#include <array>

#include "elements/buffers.h"

namespace test {

struct CounterShape {
  const char* format;
  int width;
  int height;
  Where where = Where::kSystem;
};

/// In each of these formats such a frame is an opaque grey.
inline constexpr auto kCounterShapes = std::to_array<CounterShape>({
    {"GRAY8", 2, 2},
    {"GRAY8", 67, 5},
    {"RGB", 33, 9},
    {"BGRx", 4, 30},
    {"RGBx", 40, 6, Where::kCuda},
    {"BGR", 7, 3, Where::kCuda},
});

void register_counter_source();

}  // namespace test
