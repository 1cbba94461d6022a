#include "support/noise.h"

namespace test {

const std::vector<std::string> kAllFormats = [] {
  std::vector<std::string> names{
      "RGBA",      "BGRA",      "ARGB",      "ABGR",      "RGBx",      "BGRx",      "xRGB",
      "xBGR",      "RGB",       "BGR",       "GRAY8",     "GRAY16_LE", "RGBA64_LE", "NV12",
      "I420",      "GRAY16_BE", "RGBA64_BE", "ARGB64",    "NV21",      "YV12",      "Y42B",
      "Y444",      "YUY2",      "UYVY",      "A420",      "AYUV",      "VUYA",      "P010_10LE",
      "P016_LE",   "I420_10LE", "I422_10LE", "A444_10LE", "NV16",      "P012_LE",   "Y444_10LE",
      "Y444_12LE", "Y444_16LE", "I420_12LE", "I422_12LE", "GBR",       "GBRA",      "GBR_10LE",
      "GBR_12LE",  "RGBP",      "BGRP",      "Y41B"};
  if (GST_CHECK_VERSION(1, 24, 0)) names.insert(names.end(), {"GBR_16LE", "A444_12LE"});
  return names;
}();

const std::vector<std::string>& all_formats() { return kAllFormats; }

std::string random_format(Random& random) {
  if (random.one_in(2)) return random.pick(all_formats());
  return random.pick<std::string>(
      {"RGBA", "RGBA", "BGRA", "NV12", "NV12", "I420", "P010_10LE", "GRAY8", "RGBA64_LE"});
}

void fill_with_noise(reference::Picture& picture, Random& random) {
  for (std::uint8_t& byte : picture.bytes()) byte = random.between(0, 255);
  const int most = picture.max_code();
  const std::vector<int> extremes{0, 0, 1, most - 1, most, most};
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    const int x = i % picture.width();
    const int y = i / picture.width();
    if (random.one_in(10)) picture.set_pixel(x, y, std::vector(4, random.pick(extremes)));
    for (int c = 0; c < picture.components(); ++c) {
      if (random.one_in(c == 3 ? 3 : 12)) picture.set_code(c, x, y, random.pick(extremes));
    }
  }
}

bool has_room_for_fields(const std::string& format, int height) {
  return !format.starts_with("P0") || height % 4 != 2;
}

reference::Picture random_picture(Random& random, const std::string& format, int width,
                                  int height) {
  const reference::Picture plain(format, 1, 1);
  // The numbers are range, matrix, transfer and primaries.
  std::string caps = "colorimetry=(string)";
  if (plain.is_yuv()) {
    caps += random.pick<std::string>(
        {"bt601", "bt709", "bt2020", "bt2100-pq", "bt2100-hlg", "1:3:5:1", "1:4:7:1"});
  } else if (plain.is_grey()) {
    caps += random.one_in(4) ? "2:4:5:1" : "1:4:0:0";
  } else {
    caps += random.pick<std::string>({"sRGB", "sRGB", "sRGB", "1:1:14:7", "2:1:5:1"});
  }
  if (random.one_in(5) && has_room_for_fields(format, height))
    caps += ",interlace-mode=interleaved";
  return noise_in(random, format, width, height, caps);
}

reference::Picture noise_in(Random& random, const std::string& format, int width, int height,
                            const std::string& caps) {
  const bool tidy = random.one_in(2);
  const int padding = tidy ? 0 : random.between(0, 9);
  reference::Picture picture(format, width, height, caps, padding, tidy ? 0 : random.between(0, 7));
  fill_with_noise(picture, random);
  return picture;
}

int random_width(Random& random) { return random.between(1, random.one_in(8) ? 600 : 70); }

}  // namespace test
