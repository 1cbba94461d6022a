#include "core/format.h"

#include <algorithm>
#include <bit>

namespace cudaops {
namespace {

static_assert(std::endian::native == std::endian::little,
              "Samples are picked out of wider words by shifting.");

constexpr Sample k8{1, 8};
constexpr Sample k10Low{2, 10};
constexpr Sample k10High{2, 10, 6};
constexpr Sample k12Low{2, 12};
constexpr Sample k12High{2, 12, 4};
constexpr Sample k16{2, 16};
constexpr Sample k16Big{2, 16, 0, true};
constexpr Sample kFloat{4, 8};

constexpr Subsampling k444{0, 0};
constexpr Subsampling k422{1, 0};
constexpr Subsampling k420{1, 1};
constexpr Subsampling k411{2, 0};

constexpr Swizzle swizzle_of(const Format& format) {
  Swizzle swizzle;
  for (int c = 0; c < kComponents && format.is_packed_rgb(1); ++c) {
    const bool stored = format.stores(c);
    const int byte = format.components[c].offset;
    swizzle.to_rgba += (stored ? byte : 4) << 4 * c;
    swizzle.from_rgba += (stored ? c : 4 + byte) << 4 * byte;
  }
  return swizzle;
}

/// Builds a format from a picture of its memory: one letter a sample, "|" between planes.
/// A letter that comes twice in a plane, as Y does in "YUYV", has two samples in that group.
constexpr Format layout(std::string_view picture, Sample sample, Subsampling chroma = k444) {
  const auto holds = [&](char letter) { return picture.find(letter) != std::string_view::npos; };
  const Model not_rgb = holds('U') ? Model::kYuv : Model::kGrey;
  Format format{holds('R') ? Model::kRgb : not_rgb, holds('A'), chroma, sample, {}};

  constexpr std::array<std::string_view, kComponents> kLetters{"RY", "GU", "BV", "Ax"};
  for (std::uint8_t plane = 0; !picture.empty(); ++plane) {
    const std::string_view group = picture.substr(0, picture.find('|'));
    picture.remove_prefix(std::min(picture.size(), group.size() + 1));
    for (int c = 0; c < kComponents; ++c) {
      const std::size_t first = group.find_first_of(kLetters[c]);
      if (first == std::string_view::npos) continue;
      const std::size_t repeats = std::count(group.begin(), group.end(), group[first]);
      format.components[c] = {plane, static_cast<std::uint8_t>(first * sample.bytes),
                              static_cast<std::uint8_t>(group.size() / repeats * sample.bytes)};
    }
  }
  format.swizzle = swizzle_of(format);
  return format;
}

// In order of preference, which negotiation follows.
constexpr auto kFormats = std::to_array<NamedFormat>({
    {"RGBA", layout("RGBA", k8)},
    {"BGRA", layout("BGRA", k8)},
    {"ARGB", layout("ARGB", k8)},
    {"ABGR", layout("ABGR", k8)},
    {"RGBx", layout("RGBx", k8)},
    {"BGRx", layout("BGRx", k8)},
    {"xRGB", layout("xRGB", k8)},
    {"xBGR", layout("xBGR", k8)},
    {"RGB", layout("RGB", k8)},
    {"BGR", layout("BGR", k8)},
    {"RGBA64_LE", layout("RGBA", k16)},
    {"RGBA64_BE", layout("RGBA", k16Big)},
    {"ARGB64", layout("ARGB", k16)},
    {"NV12", layout("Y|UV", k8, k420)},
    {"NV21", layout("Y|VU", k8, k420)},
    {"I420", layout("Y|U|V", k8, k420)},
    {"YV12", layout("Y|V|U", k8, k420)},
    {"Y42B", layout("Y|U|V", k8, k422)},
    {"Y444", layout("Y|U|V", k8)},
    {"YUY2", layout("YUYV", k8, k422)},
    {"UYVY", layout("UYVY", k8, k422)},
    {"A420", layout("Y|U|V|A", k8, k420)},
    {"AYUV", layout("AYUV", k8)},
    {"VUYA", layout("VUYA", k8)},
    {"P010_10LE", layout("Y|UV", k10High, k420)},
    {"P016_LE", layout("Y|UV", k16, k420)},
    {"I420_10LE", layout("Y|U|V", k10Low, k420)},
    {"I422_10LE", layout("Y|U|V", k10Low, k422)},
    {"A444_10LE", layout("Y|U|V|A", k10Low)},
    {"NV16", layout("Y|UV", k8, k422)},
    {"P012_LE", layout("Y|UV", k12High, k420)},
    {"Y444_10LE", layout("Y|U|V", k10Low)},
    {"Y444_12LE", layout("Y|U|V", k12Low)},
    {"Y444_16LE", layout("Y|U|V", k16)},
    {"I420_12LE", layout("Y|U|V", k12Low, k420)},
    {"I422_12LE", layout("Y|U|V", k12Low, k422)},
    {"A444_12LE", layout("Y|U|V|A", k12Low)},
    {"GBR", layout("G|B|R", k8)},
    {"GBRA", layout("G|B|R|A", k8)},
    {"GBR_10LE", layout("G|B|R", k10Low)},
    {"GBR_12LE", layout("G|B|R", k12Low)},
    {"GBR_16LE", layout("G|B|R", k16)},
    {"RGBP", layout("R|G|B", k8)},
    {"BGRP", layout("B|G|R", k8)},
    {"Y41B", layout("Y|U|V", k8, k411)},
    {"GRAY8", layout("Y", k8)},
    {"GRAY16_LE", layout("Y", k16)},
    {"GRAY16_BE", layout("Y", k16Big)},
});

}  // namespace

std::span<const NamedFormat> known_formats() noexcept { return kFormats; }

const Format* find_format(std::string_view name) noexcept {
  const auto* found = std::find_if(kFormats.begin(), kFormats.end(),
                                   [&](const NamedFormat& known) { return known.name == name; });
  return found == kFormats.end() ? nullptr : &found->format;
}

Format float_format(int planes) noexcept {
  static constexpr std::array kFloats{layout("Y", kFloat), layout("R|G|B", kFloat),
                                      layout("R|G|B|A", kFloat)};
  return kFloats[std::max(planes - 2, 0)];
}

}  // namespace cudaops
