#include "base/meter/sampling.h"

#include <utility>

namespace cudaops {
namespace {

/// BT.709's and BT.2020's weights are whole numbers of these parts.
constexpr int kLumaParts = 10000;

/// Linear light at (i - zero) / span, for each i below `size`.
std::vector<float> transfer_table(const GstVideoInfo& info, int size, CodeRange range) {
  const GstVideoTransferFunction transfer = info.colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN
                                                ? info.colorimetry.transfer
                                                : GST_VIDEO_TRANSFER_SRGB;
  std::vector<float> table(size);
  for (int i = 0; i < size; ++i) {
    const double normalized =
        std::clamp(static_cast<double>(i - range.zero) / range.span, 0.0, 1.0);
    table[i] = static_cast<float>(gst_video_transfer_function_decode(transfer, normalized));
  }
  return table;
}

class SamplingMaker {
 public:
  SamplingMaker(const VideoStream& video, Domain domain) : video_(video), domain_(domain) {}

  /// A component that the format stores.
  Sampling stored(int component) const {
    const CodeRange codes = range(component);
    if (domain_ == Domain::kLinear && component != kAlpha) {
      return by_code_table({.kind = Sampler::Kind::kCodeTable, .component = component});
    }
    if (domain_ == Domain::kRaw) {
      return {1, codes.zero + codes.span / 2.0, 1, {.component = component}};
    }
    return {static_cast<double>(codes.span),
            codes.span / 2.0,
            1,
            {.component = component, .origin = codes.zero}};
  }

  Sampling absent_alpha() const {
    return converted({.kind = Sampler::Kind::kWeighted, .origin = -max_code()}, max_code());
  }

  Sampling colour_of_grey() const {
    if (domain_ == Domain::kLinear) return stored(0);
    return converted({.origin = range(0).zero}, range(0).span);
  }

  Sampling luma_of_rgb() const {
    const LumaWeights luma =
        video_.info.colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ? kBt2020 : kBt709;
    const std::array weights{luma.red, luma.green(), luma.blue};
    Sampler sampler{.kind = Sampler::Kind::kWeighted, .origin = kLumaParts * range(0).zero};
    for (int c = 0; c < 3; ++c) {
      sampler.weights[c] = static_cast<int>(std::lround(weights[c] * kLumaParts));
      sampler.factors[c] = static_cast<float>(weights[c]);
    }
    if (domain_ != Domain::kLinear) return converted(sampler, kLumaParts * range(0).span);
    sampler.kind = Sampler::Kind::kWeightedTable;
    return by_code_table(sampler);
  }

  Sampling colour_of_yuv(int channel) const {
    Sampler sampler{.kind = Sampler::Kind::kMatrix, .factors = video_.shape.coding.to_rgb[channel]};
    for (int c = 0; c < 3; ++c) sampler.zeros[c] = static_cast<float>(range(c).zero);
    if (domain_ != Domain::kLinear) return converted(sampler, 1);
    sampler.kind = Sampler::Kind::kMatrixTable;
    const float one_code = transfer_table(video_.info, 2, {0, max_code()})[1];
    return {1, 0.5, one_code, sampler, light_curve(video_.info)};
  }

 private:
  int max_code() const { return video_.shape.format.sample.max_code(); }

  CodeRange range(int component) const {
    return code_range(video_.shape.format, video_.shape.coding.full_range, component);
  }

  /// For samples that run from 0 at black to `white`; raw is that, spread over all the codes.
  Sampling converted(const Sampler& sampler, double white) const {
    const double one_code = white / max_code();
    return {domain_ == Domain::kRaw ? one_code : white, white / 2, one_code, sampler};
  }

  Sampling by_code_table(const Sampler& sampler) const {
    std::vector<float> table = transfer_table(video_.info, max_code() + 1, range(0));
    const float one_code = table[range(0).zero + 1];
    return {1, 0.5, one_code, sampler, std::move(table)};
  }

  const VideoStream& video_;
  Domain domain_;
};

}  // namespace

Sampling video_sampling(const VideoStream& video, MeterComponent component, Domain domain) {
  const SamplingMaker maker(video, domain);
  const Format& format = video.shape.format;
  if (component == MeterComponent::kAlpha)
    return format.has_alpha ? maker.stored(kAlpha) : maker.absent_alpha();
  if (component == MeterComponent::kLuma)
    return format.model == Model::kRgb ? maker.luma_of_rgb() : maker.stored(0);
  const int channel = static_cast<int>(component) - static_cast<int>(MeterComponent::kRed);
  if (format.model == Model::kRgb) return maker.stored(channel);
  return format.model == Model::kGrey ? maker.colour_of_grey() : maker.colour_of_yuv(channel);
}

std::vector<float> light_curve(const GstVideoInfo& info) {
  return transfer_table(info, Sampler::kCurveSteps + 2, {0, Sampler::kCurveSteps});
}

const Sampling& HeldSampling::of(DeviceContext& device, const VideoStream& video,
                                 MeterComponent component, Domain domain) {
  const std::pair wanted{component, domain};
  if (sampled_ == wanted) return sampling_;
  sampled_.reset();
  sampling_ = video_sampling(video, component, domain);
  const std::vector<float> table = std::exchange(sampling_.table, {});
  if (!table.empty()) sampling_.sampler.table = table_.hold(device, std::span(table));
  sampled_ = wanted;
  return sampling_;
}

Sampling audio_sampling(const GstAudioInfo& audio, Domain domain) {
  if (GST_AUDIO_INFO_IS_FLOAT(&audio)) return {.default_floor = 0x1p-24, .audio = true};
  const double full_scale = std::ldexp(1.0, GST_AUDIO_INFO_DEPTH(&audio) - 1);
  return {.per_unit = domain == Domain::kRaw ? 1 : full_scale, .audio = true};
}

ZoneGrid zone_grid(const MeterScope& scope, const Rect& picture) {
  const Rect frame = picture.moved(-picture.left, -picture.top);
  const auto far_edge = [](int position, int size, int limit) {
    return size == 0
               ? limit
               : static_cast<int>(std::min<std::int64_t>(std::int64_t{position} + size, limit));
  };
  const Rect region = frame.intersection({scope.roi_x, scope.roi_y,
                                          far_edge(scope.roi_x, scope.roi_width, frame.right),
                                          far_edge(scope.roi_y, scope.roi_height, frame.bottom)});
  return {region.empty() ? Rect{} : region.moved(picture.left, picture.top), scope.zone_columns,
          scope.zone_rows};
}

}  // namespace cudaops
