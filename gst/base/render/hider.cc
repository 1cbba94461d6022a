#include "base/render/hider.h"

#include "base/meter/sampling.h"
#include "support/debug.h"

namespace cudaops {
namespace {

constexpr double kGraphicsWhite = 203;

std::array<int, kComponents> codes_of(unsigned colour, const VideoStream& video) {
  const auto channel = [&](int shift) { return (colour >> shift & 0xFF) / 255.0; };
  std::array<double, 3> values = signal_of_sdr({channel(16), channel(8), channel(0)},
                                               {colour_space_of({}), video.space, kGraphicsWhite});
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

Rect hull_of_hidden(const Hiding& hiding, bool has_mask, const Rect& frame) {
  if (hiding.inverts || has_mask) return frame;
  const Rect shapes = hiding.shapes ? hiding.shapes->bounds : Rect{};
  if (hiding.boxes.empty()) return shapes;
  Box hull = hiding.boxes[0];
  for (const Box& box : hiding.boxes) {
    hull = {std::min(hull.left, box.left), std::min(hull.top, box.top),
            std::max(hull.right, box.right), std::max(hull.bottom, box.bottom)};
  }
  return shapes.hull(hull.rect());
}

std::uint32_t* reserve_stencil(Engine& engine, Scratch& memory, int width, int height) {
  return reinterpret_cast<std::uint32_t*>(
      memory.reserve(engine, sizeof(std::uint32_t) * width * bands_in(height)));
}

}  // namespace

bool hides_all(const Hiding& hiding, const Rect& frame) {
  return !hiding.inverts && std::ranges::count(hiding.boxes, Box::of(frame)) != 0;
}

std::vector<Rect> areas_touched(const Hiding& hiding, bool has_mask, const Image& frame) {
  // Past this many they would be copied as one anyway.
  constexpr std::size_t kMostApart = 16;
  const Rect hull = hull_of_hidden(hiding, has_mask, frame.bounds());
  if (hull.empty()) return {};
  const Veil veil = make_veil({frame, {}}, hiding.style, hiding.block);
  if (hiding.inverts || has_mask || hiding.shapes || hiding.boxes.size() > kMostApart)
    return {veil.reach_of(hull)};
  std::vector<Rect> areas;
  areas.reserve(hiding.boxes.size());
  for (const Box& box : hiding.boxes) areas.push_back(veil.reach_of(box.rect()));
  return areas;
}

void Hider::hide(Job& job, const Canvas& canvas, const VideoStream& video, const Hiding& hiding,
                 const PlannedLayer* mask) {
  Engine& engine = job.engine();
  HideArgs args{.veil = make_veil(canvas, hiding.style, hiding.block),
                .boxes = hiding.inverts ? std::span<const Box>() : hiding.boxes,
                .box_scratch = boxes_.reserve(engine, kBoxScratchBytes)};
  Veil& veil = args.veil;
  veil.area = hull_of_hidden(hiding, mask != nullptr, canvas.src.bounds());
  veil.stencil = stencil_for(job, video, hiding, mask);
  if (hiding.style == Style::kFill) {
    set_fill(veil, canvas.src.format, codes_of(hiding.colour, video));
  } else {
    place_means(veil, means_for(engine, veil));
    args.sum_scratch = sums_.reserve(engine, sum_scratch_bytes(veil));
  }
  CUDAOPS_LOG(engine.element(), "hiding ", hiding.inverts ? "all but " : "", hiding.boxes.size(),
              " boxes", hiding.shapes ? ", polygons" : "", mask != nullptr ? ", a mask" : "");
  job.run(&Backend::hide, args);
}

float* Hider::means_for(Engine& engine, const Veil& veil) {
  const std::size_t bytes = mean_count(veil) * sizeof(float);
  if (bytes > cleared_means_) {
    means_.hold(engine, std::span<const float>(std::vector<float>(mean_count(veil))));
    cleared_means_ = bytes;
  }
  return reinterpret_cast<float*>(means_.reserve(engine, bytes));
}

/// Null if the boxes say it all. It is made again only when what it is made of changes.
const std::uint32_t* Hider::stencil_for(Job& job, const VideoStream& video, const Hiding& hiding,
                                        const PlannedLayer* mask) {
  Engine& engine = job.engine();
  hold_shapes(engine, hiding.shapes);
  if (mask == nullptr && !hiding.inverts) return parts_.shapes;

  Recipe recipe{hiding.shapes, std::nullopt, hiding.inverts};
  if (mask != nullptr) {
    recipe.marking = {mask->frame->content, mask->view, mask->layer.area, hiding.mask_threshold,
                      hiding.inverts};
  }
  if (hiding.inverts) recipe.boxes = hiding.boxes;
  if (recipe == recipe_) return parts_.stencil;
  recipe_.reset();
  parts_.width = video.shape.width;
  parts_.height = video.shape.height;
  parts_.inverts = hiding.inverts;
  parts_.stencil = reserve_stencil(engine, stencil_, parts_.width, parts_.height);
  if (recipe.marking && recipe.marking != marking_)
    mark(job, *mask, *recipe.marking, parts_.height);
  StencilArgs args{parts_, recipe.boxes, boxes_.reserve(engine, kBoxScratchBytes)};
  if (mask == nullptr) args.plan.marks = nullptr;
  job.run(&Backend::make_stencil, args);
  CUDAOPS_LOG(engine.element(), "made a stencil of the regions");
  recipe_ = std::move(recipe);
  return parts_.stencil;
}

void Hider::hold_shapes(Engine& engine, const std::shared_ptr<const Shapes>& shapes) {
  if (shapes == held_shapes_) return;
  held_shapes_.reset();
  parts_.shapes = nullptr;
  if (shapes) parts_.shapes = shapes_.hold(engine, std::span(shapes->stencil));
  held_shapes_ = shapes;
}

void Hider::mark(Job& job, const PlannedLayer& mask, const Marking& marking, int height) {
  marking_.reset();
  products_.begin_frame();
  VideoStream staged = *mask.frame->stream;
  staged.shape = run_stages(job, products_, mask, Staged::of(mask).part);
  const Sampling luma = video_sampling(staged, MeterComponent::kLuma, Domain::kNormalized).sampling;
  const MarkArgs args{staged.shape,
                      luma.probe,
                      Limit::upper(marking.threshold * luma.per_unit),
                      marking.inverts,
                      height,
                      marking.area,
                      reserve_stencil(job.engine(), marks_, staged.shape.width, height)};
  job.run(&Backend::mark, args);
  parts_.marks = args.marks;
  parts_.mark_columns = staged.shape.width;
  parts_.marked_area = marking.area;
  marking_ = marking;
}

}  // namespace cudaops
