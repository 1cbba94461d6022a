#include "elements/redact/redactor.h"

#include "base/meter/sampling.h"
#include "support/debug.h"

namespace cudaops {
namespace {

std::array<int, kComponents> codes_of(unsigned colour, const VideoStream& video) {
  std::array<double, 3> values =
      signal_of_sdr(colour, {colour_space_of({}), video.space, kGraphicsWhite});
  const Format& format = video.shape.format;
  const Colorimetry colorimetry = colorimetry_of(video.info);
  if (format.model != Model::kRgb) {
    const LumaWeights weights = format.model == Model::kYuv ? colorimetry.matrix : kBt709;
    const auto [red, green, blue] = values;
    const double luma = weights.red * red + weights.green() * green + weights.blue * blue;
    values = {luma, (blue - luma) / weights.cb_span(), (red - luma) / weights.cr_span()};
  }
  const int top = format.sample.max_code();
  std::array<int, kComponents> codes{0, 0, 0, top};
  for (int c = 0; c < 3; ++c) {
    const CodeRange range = code_range(format, colorimetry.full_range, c);
    codes[c] =
        std::clamp(static_cast<int>(std::lround(range.zero + range.span * values[c])), 0, top);
  }
  return codes;
}

Rect hull_of_hidden(const Redaction& redaction, const Rect& frame) {
  if (redaction.inverts || redaction.mask) return frame;
  const Rect shapes = redaction.shapes ? redaction.shapes->bounds : Rect{};
  if (redaction.boxes.empty()) return shapes;
  Box hull = redaction.boxes[0];
  for (const Box& box : redaction.boxes) {
    hull = {std::min(hull.left, box.left), std::min(hull.top, box.top),
            std::max(hull.right, box.right), std::max(hull.bottom, box.bottom)};
  }
  return shapes.hull(hull.rect());
}

std::uint32_t* reserve_coverage(DeviceContext& device, Scratch& memory, int width, int height) {
  return reinterpret_cast<std::uint32_t*>(
      memory.reserve(device, sizeof(std::uint32_t) * width * bands_in(height)));
}

}  // namespace

std::vector<Rect> damage_of(const Redaction& redaction, const Image& frame) {
  // Past this many they would be copied as one anyway.
  constexpr std::size_t kMostApart = 16;
  const Rect hull = hull_of_hidden(redaction, frame.bounds());
  if (hull.empty()) return {};
  const RedactArgs args = make_redact_args({frame, {}}, redaction.style, redaction.block);
  if (redaction.inverts || redaction.mask || redaction.shapes ||
      redaction.boxes.size() > kMostApart)
    return {args.reach_of(hull)};
  std::vector<Rect> areas;
  areas.reserve(redaction.boxes.size());
  for (const Box& box : redaction.boxes) areas.push_back(args.reach_of(box.rect()));
  return areas;
}

void Redactor::redact(Job& job, const Target& target, const VideoStream& video,
                      const Redaction& redaction) {
  DeviceContext& device = job.device();
  const bool hides_all =
      !redaction.inverts && std::ranges::count(redaction.boxes, Box::of(target.src.bounds())) != 0;
  if (!target.in_place() && !hides_all) renderer_.render(job, target, {});
  const bool fills = redaction.style == Style::kFill;
  RedactArgs args =
      make_redact_args(target, redaction.style, redaction.block,
                       fills ? codes_of(redaction.colour, video) : std::array<int, kComponents>{});
  if (!redaction.inverts) args.boxes = redaction.boxes;
  args.box_scratch = boxes_.reserve(device, kBoxScratchBytes);
  args.area = hull_of_hidden(redaction, target.src.bounds());
  args.coverage = coverage_for(job, video.shape, redaction);
  if (!fills) {
    const std::size_t parts = args.parts > 1 ? args.parts : 0;
    args.means = reinterpret_cast<float*>(means_.reserve(device, args.mean_count * sizeof(float)));
    means_.clear_once(device);
    args.part_sums = reinterpret_cast<std::uint32_t*>(
        sums_.reserve(device, args.mean_count * parts * sizeof(std::uint32_t)));
  }
  CUDAOPS_LOG(device.element(), "hiding ", redaction.inverts ? "all but " : "",
              redaction.boxes.size(), " boxes", redaction.shapes ? ", polygons" : "",
              redaction.mask ? ", a mask" : "");
  job.run(&Backend::redact, args);
}

/// Null if the boxes say it all. It is made again only when what it is made of changes.
const std::uint32_t* Redactor::coverage_for(Job& job, const Image& frame,
                                            const Redaction& redaction) {
  DeviceContext& device = job.device();
  const std::uint32_t* shapes = held_shapes_.get(redaction.shapes, [&] {
    return redaction.shapes ? shapes_.hold(device, std::span(redaction.shapes->coverage)) : nullptr;
  });
  if (!redaction.mask && !redaction.inverts) return shapes;

  CoverageKey key{redaction.shapes, std::nullopt, redaction.inverts};
  if (const std::optional<Item>& mask = redaction.mask) {
    key.mask = {mask->source->frame->content, *mask->source, mask->rect, redaction.mask_threshold,
                redaction.inverts};
  }
  if (redaction.inverts) key.boxes = redaction.boxes;
  return joined_.get(key, [&] {
    const auto make_bits = [&] { return threshold(job, redaction, frame.height); };
    const ThresholdArgs mask = key.mask ? thresholded_.get(*key.mask, make_bits) : ThresholdArgs{};
    std::uint32_t* coverage = reserve_coverage(device, coverage_, frame.width, frame.height);
    job.run(&Backend::make_coverage,
            CoverageArgs{frame.width, frame.height, shapes, mask.mask_bits, mask.image.width,
                         mask.whole, redaction.inverts, coverage, key.boxes,
                         boxes_.reserve(device, kBoxScratchBytes)});
    CUDAOPS_LOG(device.element(), "made a coverage of the regions");
    return coverage;
  });
}

ThresholdArgs Redactor::threshold(Job& job, const Redaction& redaction, int height) {
  const Item& mask = *redaction.mask;
  const Rect stored = mask.source->cropped();
  const auto [columns, rows] = mask.source->orientation.size(stored.width(), stored.height());
  const Image upright{.width = columns, .height = rows};
  const Layer layer = renderer_.layer_of(job, upright, {mask.source, upright.bounds()});
  VideoStream staged = *mask.source->frame->stream;
  staged.shape = layer.image.part(layer.area.moved(-layer.x, -layer.y));
  const Sampling luma = video_sampling(staged, MeterComponent::kLuma, Domain::kNormalized);
  const ThresholdArgs args{staged.shape,
                           luma.sampler,
                           Limit::upper(redaction.mask_threshold * luma.per_unit),
                           redaction.inverts,
                           height,
                           mask.rect,
                           reserve_coverage(job.device(), mask_bits_, staged.shape.width, height)};
  job.run(&Backend::threshold, args);
  return args;
}

}  // namespace cudaops
