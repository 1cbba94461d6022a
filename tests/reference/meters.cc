#include "reference/meters.h"

#include <algorithm>
#include <cmath>

namespace reference {

LogSum sum_ln(const std::vector<double>& samples, double floor) {
  LogSum total;
  for (double sample : samples) {
    // A sample that is the floor but for rounding is not below it.
    if (floor > 0 && !(sample >= floor * (1 - 1e-14))) {
      sample = floor;
      ++total.floored;
    }
    const long double logarithm = std::log(static_cast<long double>(sample));
    total.sum += logarithm;
    total.magnitude += std::abs(logarithm);
  }
  return total;
}

double crossings(const std::vector<double>& samples, const std::string& mode, double level,
                 double threshold) {
  const auto sign = [&](double sample) {
    return static_cast<int>(sample - level > threshold) -
           static_cast<int>(sample - level < -threshold);
  };
  double count = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const int before = sign(samples[i - 1]);
    const int now = sign(samples[i]);
    if (mode == "zcr" && before * now < 0) ++count;
    if (mode == "xor" && (before < 0) != (now < 0)) ++count;
    if (mode == "zcc") count += std::abs(now - before) / 2.0;
  }
  return count;
}

Component::Component(const Picture& picture, const std::string& name, std::string domain)
    : picture_(picture), domain_(std::move(domain)) {
  const std::vector<std::string> names{"luma", "red", "green", "blue", "alpha"};
  channel_ = static_cast<int>(std::ranges::find(names, name) - names.begin()) - 1;
  const bool rgb = !picture.is_yuv() && !picture.is_grey();
  if (channel_ == 3) {
    stored_ = picture.has_alpha() ? 3 : -1;
    if (domain_ == "linear") domain_ = "normalized";
  } else if (channel_ < 0) {
    stored_ = rgb ? -1 : 0;
  } else {
    stored_ = rgb ? channel_ : -1;
  }
}

double Component::light(double value) const {
  if (domain_ != "linear") return value;
  GstVideoTransferFunction transfer = picture_.info().colorimetry.transfer;
  if (transfer == GST_VIDEO_TRANSFER_UNKNOWN) transfer = GST_VIDEO_TRANSFER_SRGB;
  return gst_video_transfer_function_decode(transfer, std::clamp(value, 0.0, 1.0));
}

double Component::at(int x, int y) const {
  if (stored_ >= 0) {
    return domain_ == "raw" ? picture_.code(stored_, x, y)
                            : light(normalized(picture_, stored_, x, y));
  }
  const Colour colour = read(picture_, x, y);
  double value = light(colour[std::max(channel_, 0)]);
  if (channel_ < 0) {
    const bool wide = picture_.info().colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
    const double red = wide ? 0.2627 : 0.2126;
    const double blue = wide ? 0.0593 : 0.0722;
    value = red * value + (1 - red - blue) * light(colour[1]) + blue * light(colour[2]);
  }
  return domain_ == "raw" ? value * picture_.max_code() : value;
}

double Component::default_floor() const {
  if (domain_ == "raw") return 1;
  const bool by_own_codes = stored_ >= 0 || (domain_ == "linear" && !picture_.is_yuv());
  const bool limited = by_own_codes && channel_ != 3 && !picture_.is_full_range();
  return light(1.0 / (limited ? 219 << (picture_.depth() - 8) : picture_.max_code()));
}

double Component::middle() const {
  if (domain_ != "raw") return 0.5;
  const bool limited = stored_ >= 0 && channel_ != 3 && !picture_.is_full_range();
  return limited ? (16 + 235) / 2.0 * (1 << (picture_.depth() - 8)) : picture_.max_code() / 2.0;
}

}  // namespace reference
