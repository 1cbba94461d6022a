#include "base/render/prepare.h"

#include <atomic>

#include "base/render/stamps.h"
#include "core/bands.h"
#include "support/debug.h"

namespace cudaops {
namespace {

Image channel_of(const Image& image, Channel channel) {
  return channel == Channel::kColor ? image
                                    : alpha_as_grey(image, channel == Channel::kInverseAlpha);
}

/// Whether to keep a scaled frame that is being drawn for this many times.
bool is_worth_keeping(int uses, const Image& shape, const View& view) {
  // A layer of a lower frame rate shows up to three times, too few to pay for a pass of its own.
  constexpr int kLeastUses = 4;
  // Past this, reading the floats of an enlarged image takes longer than enlarging it again.
  constexpr std::int64_t kMostEnlargedPixels = 1 << 20;
  const bool enlarges = std::int64_t{view.width} * view.height > pixels_in(shape.bounds());
  return uses >= kLeastUses && !(enlarges && pixels_in(view.window) > kMostEnlargedPixels);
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

void Preparer::prepare(Job& job, const Canvas& canvas, std::span<PlannedLayer> layers) {
  scalings_.begin_frame();
  uploaded_.begin_frame();
  scaled_.begin_frame();
  keeps_clear_ = std::ranges::any_of(
      layers, [](const PlannedLayer& planned) { return planned.layer.op.method != Method::kOver; });
  may_defer_scaling_ = !keeps_clear_ && job.engine().backend().scales_as_it_draws(canvas);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    layers_ = layers.subspan(i + 1);
    prepare_one(job, layers[i]);
  }
}

/// An empty product, if possible in the memory of one that no later layer can use.
Preparer::Product& Preparer::make_room(Shelf<Product>& shelf) {
  Product& spare = shelf.make_room([&](const Product& product, std::uint64_t /*unused*/) {
    return std::ranges::none_of(layers_, [&](const PlannedLayer& layer) {
      return layer.frame->content == product.content;
    });
  });
  spare = {.memory = std::move(spare.memory)};
  return spare;
}

void Preparer::prepare_one(Job& job, PlannedLayer& planned) {
  const View& view = planned.view;
  const std::uint64_t content = planned.frame->content;
  const Image shape = channel_of(planned.frame->shape(), view.channel);
  Layer& layer = planned.layer;
  if (view.width == shape.width && view.height == shape.height) {
    layer.image = fetch(job, planned, view.window);
    return;
  }

  Product* scaled = scaled_.find([&](const Product& product) {
    return product.content == content && product.view == view &&
           product.keeps_clear == keeps_clear_;
  });
  if (scaled == nullptr) {
    scaled = &make_room(scaled_);
    scaled->content = content;
    scaled->view = view;
    scaled->keeps_clear = keeps_clear_;
  }
  if (scaled->area.empty()) {
    scaled->uses = std::min(scaled->uses, INT32_MAX - 1) + 1;
    const bool may_defer = view.is_stamp || (may_defer_scaling_ && !halfway(shape, view));
    if (may_defer && !is_worth_keeping(scaled->uses, shape, view)) {
      return defer_scaling(job, planned, shape);
    }
    scaled->image = view.is_stamp ? scale_stamp(job, planned, shape, scaled->memory)
                                  : scale(job, planned, shape, scaled->memory);
    scaled->area = view.window;
    CUDAOPS_LOG(job.engine().element(), "scaled ", shape.width, "x", shape.height, " to ",
                view.width, "x", view.height, ", and kept the result");
  }
  layer.image = scaled->image;
  layer.alpha_mode = AlphaMode::kPremultiplied;
  if (view.is_stamp) {
    layer.x &= ~shape.format.chroma.x;
    layer.y &= ~shape.format.chroma.y;
  }
}

void Preparer::defer_scaling(Job& job, PlannedLayer& planned, const Image& shape) {
  Layer& layer = planned.layer;
  layer.scaling = scalings_.of(job.engine(), shape, planned.view, true);
  layer.image = fetch(job, planned, layer.scaling.source_area);
  if (layer.scaling.kind == Scaling::Kind::kCodes) layer.image.coding = without_bias(shape.coding);
}

/// In the layer's own format. A window that starts at an odd place is moved on to an even one.
Image Preparer::scale_stamp(Job& job, PlannedLayer planned, const Image& shape, Scratch& memory) {
  defer_scaling(job, planned, shape);
  Layer& layer = planned.layer;
  layer.x &= shape.format.chroma.x;
  layer.y &= shape.format.chroma.y;
  const Rect area = planned.view.window.moved(layer.x, layer.y);
  Image result{{}, area.right, area.bottom, shape.format};
  result.planes = lay_out(job.engine(), result, area, memory);
  std::vector<Patch> patches;
  add_patches(planned, area, result.planes, patches);
  job.run(&Backend::fill_patches, PatchArgs{patches, shape.format.sample});
  return result;
}

Image Preparer::scale(Job& job, const PlannedLayer& planned, const Image& shape, Scratch& memory) {
  Engine& engine = job.engine();
  const auto pass = [&](const Image& source, const View& view, const Scaling& scaling,
                        Scratch& into) {
    Image result = scaled_shape(source, view, scaling.kind);
    result.planes = lay_out(engine, result, view.window, into);
    const auto planes =
        std::ranges::count(result.format.components, sizeof(float), &Component::step);
    job.run(&Backend::scale, ScaleArgs{source, view.alpha_mode, scaling, view.window, result.planes,
                                       static_cast<int>(planes), keeps_clear_});
    return result;
  };

  View view = planned.view;
  std::optional<View> first = halfway(shape, view);
  if (!first) {
    const Scaling scaling = scalings_.of(engine, shape, view, true);
    return pass(fetch(job, planned, scaling.source_area), view, scaling, memory);
  }
  view.alpha_mode = AlphaMode::kPremultiplied;
  const Scaling last =
      scalings_.of(engine, scaled_shape(shape, *first, Scaling::Kind::kPixels), view, false);
  first->window = last.source_area;
  const Scaling scaling = scalings_.of(engine, shape, *first, false);
  return pass(pass(fetch(job, planned, scaling.source_area), *first, scaling, halfway_), view, last,
              memory);
}

Image Preparer::fetch(Job& job, const PlannedLayer& planned, const Rect& area) {
  const LayerFrame& frame = *planned.frame;
  const Channel channel = planned.view.channel;
  const Product* held = uploaded_.find([&](const Product& product) {
    return product.content == frame.content && product.view.channel == channel &&
           product.area.contains(area);
  });
  if (held != nullptr) return held->image;

  const MappedImage mapped = job.map(frame.buffer.get(), *frame.stream, GST_MAP_READ);
  const Image image = channel_of(mapped.image, channel);
  if (mapped.reachable) return image;
  Product& uploaded = make_room(uploaded_);
  uploaded.image = job.upload(image, area, uploaded.memory);
  uploaded.content = frame.content;
  uploaded.view = planned.view;
  uploaded.area = image.snap(area);
  return uploaded.image;
}

}  // namespace cudaops
