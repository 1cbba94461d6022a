// Random pictures, rich in the values where arithmetic goes wrong.
#pragma once

#include "reference/picture.h"
#include "support/test.h"

namespace test {

const std::vector<std::string>& all_formats();

/// Any format, with the ones that have kernels of their own drawn more often.
std::string random_format(Random& random);

/// Random bytes everywhere, padding and unused bits included; then extremes in many samples.
void fill_with_noise(reference::Picture& picture, Random& random);

/// Whether a new interlaced frame has every row of chroma that a Picture has.
bool has_room_for_fields(const std::string& format, int height);

/// Noise with random colorimetry, interlacing, strides and offset.
reference::Picture random_picture(Random& random, const std::string& format, int width, int height);

/// Mostly small and odd; now and then wider than the spans and blocks that the kernels work in.
int random_width(Random& random);

/// With random padding, and `caps` as a Picture's extra ones.
reference::Picture noise_in(Random& random, const std::string& format, int width, int height,
                            const std::string& caps);

}  // namespace test
