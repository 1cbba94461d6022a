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

}  // namespace

Sampling video_sampling(const VideoStream& video, MeterComponent component, Domain domain) {
  using enum Sampler::Kind;
  const Format& format = video.shape.format;
  const int max_code = format.sample.max_code();
  const auto range = [&](int c) { return code_range(format, video.shape.coding.full_range, c); };
  const bool is_linear = domain == Domain::kLinear;
  // For samples that run from 0 at black to `white`; raw is that, spread over all the codes.
  const auto converted = [&](const Sampler& sampler, double white) -> Sampling {
    const double one_code = white / max_code;
    return {domain == Domain::kRaw ? one_code : white, white / 2, one_code, sampler};
  };
  const auto by_code_table = [&](const Sampler& sampler) -> Sampling {
    std::vector<float> table = transfer_table(video.info, max_code + 1, range(0));
    const float one_code = table[range(0).zero + 1];
    return {1, 0.5, one_code, sampler, std::move(table)};
  };
  const auto stored = [&](int c) -> Sampling {
    const auto [zero, span] = range(c);
    if (is_linear && c != kAlpha) return by_code_table({.kind = kCodeTable, .component = c});
    if (domain == Domain::kRaw) return {1, zero + span / 2.0, 1, {.component = c}};
    return {static_cast<double>(span), span / 2.0, 1, {.component = c, .origin = zero}};
  };

  if (component == MeterComponent::kAlpha) {
    return format.has_alpha ? stored(kAlpha)
                            : converted({.kind = kWeighted, .origin = -max_code}, max_code);
  }
  if (component == MeterComponent::kLuma) {
    if (format.model != Model::kRgb) return stored(0);
    const LumaWeights luma =
        video.info.colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 ? kBt2020 : kBt709;
    const std::array weights{luma.red, luma.green(), luma.blue};
    Sampler sampler{.kind = is_linear ? kWeightedTable : kWeighted,
                    .origin = kLumaParts * range(0).zero};
    for (int c = 0; c < 3; ++c) {
      sampler.weights[c] = static_cast<int>(std::lround(weights[c] * kLumaParts));
      sampler.factors[c] = static_cast<float>(weights[c]);
    }
    return is_linear ? by_code_table(sampler) : converted(sampler, kLumaParts * range(0).span);
  }

  const int channel = static_cast<int>(component) - static_cast<int>(MeterComponent::kRed);
  if (format.model == Model::kRgb) return stored(channel);
  if (format.model == Model::kGrey)
    return is_linear ? stored(0) : converted({.origin = range(0).zero}, range(0).span);
  Sampler sampler{.kind = is_linear ? kMatrixTable : kMatrix,
                  .factors = video.shape.coding.to_rgb[channel]};
  for (int c = 0; c < 3; ++c) sampler.zeros[c] = static_cast<float>(range(c).zero);
  if (!is_linear) return converted(sampler, 1);
  const float one_code = transfer_table(video.info, 2, {0, max_code})[1];
  return {1, 0.5, one_code, sampler, light_curve(video.info)};
}

std::vector<float> light_curve(const GstVideoInfo& info) {
  return transfer_table(info, Sampler::kCurveSteps + 2, {0, Sampler::kCurveSteps});
}

const Sampling& HeldSampling::of(DeviceContext& device, const VideoStream& video,
                                 MeterComponent component, Domain domain) {
  return sampling_.get({component, domain}, [&] {
    Sampling made = video_sampling(video, component, domain);
    const std::vector<float> table = std::exchange(made.table, {});
    if (!table.empty()) made.sampler.table = table_.hold(device, std::span(table));
    return made;
  });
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
