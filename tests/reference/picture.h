// A frame for tests, addressed by GStreamer's own format table and not by the kernels'.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

class Picture {
 public:
  /// `extra_caps` is for colorimetry and interlacing. Each row gets `padding` spare bytes, and the
  /// first plane starts `lead` bytes in.
  Picture(const std::string& format, int width, int height, const std::string& extra_caps = "",
          int padding = 0, int lead = 0);

  const GstVideoInfo& info() const { return info_; }
  const std::string& caps() const { return caps_; }
  int width() const { return info_.width; }
  int height() const { return info_.height; }
  int depth() const { return static_cast<int>(info_.finfo->depth[0]); }
  int max_code() const { return (1 << depth()) - 1; }
  int components() const { return static_cast<int>(info_.finfo->n_components); }
  bool is_yuv() const { return GST_VIDEO_INFO_IS_YUV(&info_); }
  bool is_grey() const { return GST_VIDEO_INFO_IS_GRAY(&info_); }
  bool has_alpha() const { return components() == 4; }
  bool is_full_range() const { return info_.colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235; }

  /// Where the sample of component c that covers pixel (x, y) lies in bytes().
  std::size_t address(int c, int x, int y) const;
  int sample_bytes() const { return depth() > 8 ? 2 : 1; }
  /// That sample as it is stored, unused bits included.
  int word(int c, int x, int y) const;
  int code(int c, int x, int y) const;
  std::vector<int> pixel(int x, int y) const;
  void set_code(int c, int x, int y, int code);
  Picture& set_pixel(int x, int y, const std::vector<int>& codes);
  Picture& fill(const std::vector<int>& codes);

  std::vector<std::uint8_t>& bytes() { return bytes_; }
  const std::vector<std::uint8_t>& bytes() const { return bytes_; }

 private:
  std::string caps_;
  GstVideoInfo info_{};
  std::vector<std::uint8_t> bytes_;
};

/// Real R'G'B'A.
using Colour = std::array<double, 4>;

Colour read(const Picture& picture, int x, int y);

/// Component c of pixel (x, y), with black at 0 and white at 1.
double normalized(const Picture& picture, int c, int x, int y);

/// The unrounded, unclipped codes of a colour, in the order of the picture's components.
Colour encode(const Picture& picture, const Colour& colour);

double bt709_luma(const Colour& colour);

}  // namespace reference
