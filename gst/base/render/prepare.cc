#include "base/render/prepare.h"

#include <atomic>
#include <utility>

#include "base/render/stamps.h"
#include "core/bands.h"
#include "support/debug.h"

namespace cudaops {
namespace {

bool is_worth_keeping(const Product& scaled, const Staged& staged) {
  // A layer of a lower frame rate shows up to three times, too few to pay for a pass of its own.
  constexpr int kLeastUses = 4;
  // Past this, reading the floats of an enlarged image takes longer than enlarging it again.
  constexpr std::int64_t kMostEnlargedPixels = 1 << 20;
  const View& view = scaled.recipe;
  const bool enlarges = std::int64_t{view.width} * view.height > pixels_in(staged.part);
  return scaled.uses >= kLeastUses && !(enlarges && pixels_in(scaled.area) > kMostEnlargedPixels);
}

/// What scaling makes of an image, without its planes.
Image scaled_shape(const Image& shape, const View& view, Scaling::Kind kind) {
  const bool codes = kind == Scaling::Kind::kCodes;
  const bool grey = view.is_mask && shape.format.model == Model::kGrey;
  Image image{{},
              view.width,
              view.height,
              scaled_format(codes  ? Model::kYuv
                            : grey ? Model::kGrey
                                   : Model::kRgb)};
  image.coding = codes ? without_bias(shape.coding) : make_coding(image.format, {});
  return image;
}

}  // namespace

std::uint64_t new_content() {
  static std::atomic<std::uint64_t> last;
  return ++last;
}

LateStages Preparer::prepare(Job& job, const Target& target, std::span<PlannedLayer> layers) {
  scalings_.begin_frame();
  products_.begin_frame();
  const bool keeps_clear = std::ranges::any_of(
      layers, [](const PlannedLayer& planned) { return planned.layer.op.method != Method::kOver; });
  const bool may_defer = !keeps_clear && job.device().backend().scales_as_it_draws(target);
  LateStages late;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    products_.expect(layers.subspan(i + 1));
    PlannedLayer& planned = layers[i];
    View& view = planned.view;
    view.keeps_clear = keeps_clear;
    if (view.colour) planned.layer.alpha_mode = AlphaMode::kStraight;
    const Staged staged = Staged::of(planned);
    if (staged.is_scaled_by(view)) {
      prepare_scaled(job, planned, staged, may_defer);
      continue;
    }
    const bool is_alone = i + 1 == layers.size() && (i == 0 || layers[i - 1].view.is_stamp);
    late = prepare_plain(job, target, planned, staged.part, may_defer && is_alone);
  }
  return late;
}

LateStages Preparer::prepare_plain(Job& job, const Target& target, PlannedLayer& planned,
                                   const Rect& part, bool may_defer) {
  const View& view = planned.view;
  Layer& layer = planned.layer;
  layer.x -= part.left;
  layer.y -= part.top;
  const auto run_up_to = [&](Stage last) {
    layer.image = run_stages(job, products_, planned, view.window.moved(part.left, part.top), last);
  };
  if (may_defer && view.key && !view.colour) {
    run_up_to(Stage::kTurn);
    return {.key = &*view.key};
  }
  const LayerFrame& frame = *planned.frame;
  if (may_defer && view.colour && !view.key && !frame.recurs &&
      std::exchange(last_converted_, frame.content) != frame.content) {
    run_up_to(Stage::kTurn);
    if (job.device().backend().converts_as_it_draws(target, layer.image)) {
      layer.alpha_mode = view.alpha_mode;
      return {.conversion = &products_.conversion(job.device(), *view.colour)};
    }
  }
  run_up_to(Stage::kConvert);
  return {};
}

void Preparer::prepare_scaled(Job& job, PlannedLayer& planned, const Staged& staged,
                              bool may_defer) {
  const View& view = planned.view;
  Product* scaled = products_.find(Stage::kScale, planned, view.window);
  if (scaled == nullptr)
    scaled = &products_.add(Stage::kScale, planned, view.window, {0, 0, view.width, view.height});
  if (!scaled->is_made) {
    scaled->uses = std::min(scaled->uses, INT32_MAX - 1) + 1;
    if ((view.is_stamp || (may_defer && !halfway(staged, view))) &&
        !is_worth_keeping(*scaled, staged)) {
      return defer_scaling(job, planned, staged);
    }
    scaled->image = view.is_stamp ? scale_stamp(job, planned, staged, scaled->memory)
                                  : scale(job, planned, staged, *scaled);
    scaled->is_made = true;
    CUDAOPS_LOG(job.device().element(), "scaled ", staged.part.width(), "x", staged.part.height(),
                " to ", view.width, "x", view.height, ", and kept the result");
  }
  Layer& layer = planned.layer;
  layer.image = scaled->image;
  layer.alpha_mode = AlphaMode::kPremultiplied;
  if (view.is_stamp) {
    layer.x &= ~staged.shape.format.chroma.x;
    layer.y &= ~staged.shape.format.chroma.y;
  }
}

void Preparer::defer_scaling(Job& job, PlannedLayer& planned, const Staged& staged) {
  Layer& layer = planned.layer;
  layer.scaling = scalings_.of(job.device(), staged, planned.view, true);
  layer.image = run_stages(job, products_, planned, layer.scaling.source_area);
  if (layer.scaling.kind == Scaling::Kind::kCodes)
    layer.image.coding = without_bias(staged.shape.coding);
}

/// In the layer's own format. A window that starts at an odd place is moved on to an even one.
Image Preparer::scale_stamp(Job& job, PlannedLayer planned, const Staged& staged, Scratch& memory) {
  const Format& format = staged.shape.format;
  defer_scaling(job, planned, staged);
  Layer& layer = planned.layer;
  layer.x &= format.chroma.x;
  layer.y &= format.chroma.y;
  const Rect area = planned.view.window.moved(layer.x, layer.y);
  Image result{{}, area.right, area.bottom, format};
  result.planes = lay_out(job.device(), result, area, memory);
  std::vector<Patch> patches;
  add_patches(planned, area, result.planes, patches);
  job.run(&Backend::fill_patches, PatchArgs{patches, format.sample});
  return result;
}

Image Preparer::scale(Job& job, const PlannedLayer& planned, const Staged& staged,
                      Product& product) {
  DeviceContext& device = job.device();
  const auto pass = [&](const Image& source, const View& view, const Scaling& scaling,
                        Scratch& into) {
    Image result = scaled_shape(source, view, scaling.kind);
    result.planes = lay_out(device, result, view.window, into);
    const auto planes =
        std::ranges::count(result.format.components, sizeof(float), &Component::step);
    job.run(&Backend::scale, ScaleArgs{source, view.alpha_mode, scaling, view.window, result.planes,
                                       static_cast<int>(planes), view.keeps_clear});
    return result;
  };
  const auto source_of = [&](const Scaling& scaling) {
    return run_stages(job, products_, planned, scaling.source_area);
  };

  View view = planned.view;
  view.window = product.area;
  if (view.colour) view.alpha_mode = AlphaMode::kStraight;
  std::optional<View> first = halfway(staged, view);
  if (!first) {
    const Scaling scaling = scalings_.of(device, staged, view, true);
    return pass(source_of(scaling), view, scaling, product.memory);
  }
  view.alpha_mode = AlphaMode::kPremultiplied;
  const Image between = scaled_shape(staged.shape, *first, Scaling::Kind::kPixels);
  const Scaling last = scalings_.of(device, {between, between.bounds()}, view, false);
  first->window = last.source_area;
  const Scaling scaling = scalings_.of(device, staged, *first, false);
  return pass(pass(source_of(scaling), *first, scaling, halfway_), view, last, product.memory);
}

}  // namespace cudaops
