#include "base/render/prepare.h"

#include <atomic>

#include "core/triangle_filter.h"
#include "support/debug.h"

namespace cudaops {
namespace {

Image channel_of(const Image& image, Channel channel) {
  return channel == Channel::kColor ? image
                                    : alpha_as_grey(image, channel == Channel::kInverseAlpha);
}

}  // namespace

std::uint64_t new_content() {
  static std::atomic<std::uint64_t> last;
  return ++last;
}

template <typename Matches>
Preparer::Product* Preparer::Shelf::find(std::uint64_t now, Matches matches) {
  const auto found = std::ranges::find_if(products_, matches);
  if (found == products_.end()) return nullptr;
  found->last_used = now;
  return &*found;
}

Preparer::Product& Preparer::Shelf::make_room(std::uint64_t now,
                                              std::span<const PlannedLayer> wanted) {
  // The first in line, so that each moving layer comes back to memory of its own size.
  Product* spare = find(now, [&](const Product& product) {
    return product.last_used != now && std::ranges::none_of(wanted, [&](const PlannedLayer& layer) {
             return layer.frame->content == product.content;
           });
  });
  if (spare == nullptr) spare = &products_.emplace_back(Product{.last_used = now});
  spare->content = 0;
  return *spare;
}

void Preparer::Shelf::forget_old(std::uint64_t now) {
  // Long enough for a layer that blinks to keep its memory.
  constexpr std::uint64_t kFramesKept = 250;
  products_.remove_if(
      [&](const Product& product) { return now - product.last_used > kFramesKept; });
}

void Preparer::prepare(Job& job, std::span<PlannedLayer> layers) {
  ++now_;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    layers_ = layers.subspan(i + 1);
    prepare_one(job, layers[i]);
  }
  uploaded_.forget_old(now_);
  scaled_.forget_old(now_);
}

void Preparer::prepare_one(Job& job, PlannedLayer& planned) {
  const View& view = planned.view;
  const std::uint64_t content = planned.frame->content;
  const Image shape = channel_of(planned.frame->stream->shape, view.channel);
  Layer& layer = planned.layer;
  if (view.width == shape.width && view.height == shape.height) {
    layer.image = fetch(job, planned, view.window);
    return;
  }

  Product* scaled = scaled_.find(now_, [&](const Product& product) {
    return product.content == content && product.view == view;
  });
  if (scaled == nullptr) {
    scaled = &scaled_.make_room(now_, layers_);
    const bool grey = view.is_mask && shape.format.model == Model::kGrey;
    Image& image = scaled->image;
    image = {{}, view.window.width(), view.window.height(), scaled_format(grey)};
    image.coding = make_coding(image.format, {});
    image.planes = lay_out(job.engine(), image, image.bounds(), scaled->memory);
    ScaleArgs args{shape,       view.alpha_mode, view.width, view.height,
                   view.window, image.planes,    grey,       view.is_mask};
    args.src = fetch(job, planned, source_area(args));
    job.run(&Backend::scale, args);
    scaled->content = content;
    scaled->view = view;
    CUDAOPS_LOG(job.engine().element(), "scaled ", shape.width, "x", shape.height, " to ",
                view.width, "x", view.height);
  }
  layer.image = scaled->image;
  layer.alpha_mode = AlphaMode::kPremultiplied;
  layer.x += view.window.left;
  layer.y += view.window.top;
}

Image Preparer::fetch(Job& job, const PlannedLayer& planned, const Rect& area) {
  const LayerFrame& frame = *planned.frame;
  const Channel channel = planned.view.channel;
  const Product* held = uploaded_.find(now_, [&](const Product& product) {
    return product.content == frame.content && product.view.channel == channel &&
           product.area.contains(area);
  });
  if (held != nullptr) return held->image;

  const MappedImage mapped = job.map(frame.buffer.get(), *frame.stream, GST_MAP_READ);
  const Image image = channel_of(mapped.image, channel);
  if (mapped.reachable) return image;
  Product& uploaded = uploaded_.make_room(now_, layers_);
  uploaded.image = job.upload(image, area, uploaded.memory);
  uploaded.content = frame.content;
  uploaded.view = planned.view;
  uploaded.area = image.snap(area);
  return uploaded.image;
}

}  // namespace cudaops
