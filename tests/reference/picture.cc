#include "reference/picture.h"

namespace reference {
namespace {

struct Range {
  double zero;
  double span;
};

Range range_of(const Picture& picture, int c) {
  const double unit = 1 << (picture.depth() - 8);
  const double whole = picture.max_code();
  const bool full = picture.is_full_range();
  if (c == 3) return {0, whole};
  if (picture.is_yuv() && c > 0) return {128 * unit, full ? whole : 224 * unit};
  return {full ? 0 : 16 * unit, full ? whole : 219 * unit};
}

std::array<double, 3> matrix_of(const Picture& picture) {
  double red = 0;
  double blue = 0;
  gst_video_color_matrix_get_Kr_Kb(picture.info().colorimetry.matrix, &red, &blue);
  return {red, 1 - red - blue, blue};
}

}  // namespace

Picture::Picture(const std::string& format, int width, int height, const std::string& extra_caps,
                 int padding, int lead)
    : caps_("format=" + format + ",width=" + std::to_string(width) +
            ",height=" + std::to_string(height) + (extra_caps.empty() ? "" : "," + extra_caps)) {
  if (caps_.find("framerate") == std::string::npos) caps_ += ",framerate=25/1";
  GstCaps* caps = gst_caps_from_string(("video/x-raw," + caps_).c_str());
  gst_video_info_from_caps(&info_, caps);
  gst_caps_unref(caps);

  // Two rows to spare, as interlaced chroma can need one more than the frame's height gives.
  info_.size = lead;
  for (guint p = 0; p < info_.finfo->n_planes; ++p) {
    info_.stride[p] += padding;
    info_.offset[p] = info_.size;
    info_.size += static_cast<std::size_t>(info_.stride[p]) *
                  (height + (GST_VIDEO_INFO_IS_INTERLACED(&info_) ? 2 : 0));
  }
  bytes_.resize(info_.size);
}

std::size_t Picture::address(int c, int x, int y) const {
  const GstVideoFormatInfo& format = *info_.finfo;
  if (format.h_sub[c] != 0) y = GST_VIDEO_INFO_IS_INTERLACED(&info_) ? y / 4 * 2 + y % 2 : y / 2;
  // GStreamer's table has V of P010 and P016 at byte 1; it is at byte 2.
  const std::size_t offset = format.poffset[c] == 1 && sample_bytes() == 2 ? 2 : format.poffset[c];
  return info_.offset[format.plane[c]] +
         static_cast<std::size_t>(y) * info_.stride[format.plane[c]] +
         static_cast<std::size_t>(x >> format.w_sub[c]) * format.pixel_stride[c] + offset;
}

int Picture::word(int c, int x, int y) const {
  const std::uint8_t* at = &bytes_[address(c, x, y)];
  if (sample_bytes() == 1) return *at;
  return GST_VIDEO_FORMAT_INFO_IS_LE(info_.finfo) ? GST_READ_UINT16_LE(at) : GST_READ_UINT16_BE(at);
}

int Picture::code(int c, int x, int y) const {
  return word(c, x, y) >> info_.finfo->shift[c] & max_code();
}

std::vector<int> Picture::pixel(int x, int y) const {
  std::vector<int> codes(components());
  for (int c = 0; c < components(); ++c) codes[c] = code(c, x, y);
  return codes;
}

void Picture::set_code(int c, int x, int y, int code) {
  std::uint8_t* at = &bytes_[address(c, x, y)];
  const int stored = code << info_.finfo->shift[c];
  const bool swapped = sample_bytes() == 2 && !GST_VIDEO_FORMAT_INFO_IS_LE(info_.finfo);
  at[swapped ? 1 : 0] = stored & 0xFF;
  if (sample_bytes() == 2) at[swapped ? 0 : 1] = stored >> 8;
}

Picture& Picture::set_pixel(int x, int y, const std::vector<int>& codes) {
  for (int c = 0; c < components(); ++c) set_code(c, x, y, codes.at(c));
  return *this;
}

Picture& Picture::fill(const std::vector<int>& codes) {
  for (int i = 0; i < width() * height(); ++i) set_pixel(i % width(), i / width(), codes);
  return *this;
}

double normalized(const Picture& picture, int c, int x, int y) {
  const Range range = range_of(picture, c);
  return (picture.code(c, x, y) - range.zero) / range.span;
}

Colour read(const Picture& picture, int x, int y) {
  const double first = normalized(picture, 0, x, y);
  if (picture.is_grey()) return {first, first, first, 1};
  const double second = normalized(picture, 1, x, y);
  const double third = normalized(picture, 2, x, y);
  const double alpha = picture.has_alpha() ? normalized(picture, 3, x, y) : 1;
  if (!picture.is_yuv()) return {first, second, third, alpha};
  const auto [kr, kg, kb] = matrix_of(picture);
  const double red = first + 2 * (1 - kr) * third;
  const double blue = first + 2 * (1 - kb) * second;
  return {red, (first - kr * red - kb * blue) / kg, blue, alpha};
}

double bt709_luma(const Colour& colour) {
  return 0.2126 * colour[0] + 0.7152 * colour[1] + 0.0722 * colour[2];
}

Colour encode(const Picture& picture, const Colour& colour) {
  Colour values = colour;
  if (picture.is_grey()) values[0] = bt709_luma(colour);
  if (picture.is_yuv()) {
    const auto [kr, kg, kb] = matrix_of(picture);
    const double luma = kr * colour[0] + kg * colour[1] + kb * colour[2];
    values = {luma, (colour[2] - luma) / (2 * (1 - kb)), (colour[0] - luma) / (2 * (1 - kr)),
              colour[3]};
  }
  for (int c = 0; c < 4; ++c)
    values[c] = range_of(picture, c).zero + range_of(picture, c).span * values[c];
  return values;
}

}  // namespace reference
