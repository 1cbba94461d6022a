#include "base/render/stages.h"

#include "support/debug.h"

namespace cudaops {
namespace {

Image channel_of(const Image& image, Channel channel) {
  return channel == Channel::kColor ? image
                                    : alpha_as_grey(image, channel == Channel::kInverseAlpha);
}

/// Whether each plane can be turned as a picture of its own.
bool keeps_format_when_turned(const Image& image, const Rect& crop) {
  const Subsampling chroma = image.format.chroma;
  if (chroma.x == 0) return image.format.model != Model::kGrey;
  return chroma.y != 0 && !image.interlaced &&
         (crop.left | crop.top | crop.right | crop.bottom) % 2 == 0;
}

/// Otherwise each component gets a plane, with a sample for each pixel.
Image turned_shape(const Image& image, const Rect& crop, Orientation turn) {
  const auto [width, height] = turn.size(crop.width(), crop.height());
  Image turned{{}, width, height, image.format, false, image.coding};
  if (keeps_format_when_turned(image, crop)) return turned;
  Format& format = turned.format;
  format.chroma = {};
  for (std::uint8_t c = 0; c < kComponents; ++c)
    format.components[c] = format.stores(c) ? Component{c, 0, format.sample.bytes} : Component{};
  return turned;
}

Image keyed_shape(const Image& image) {
  const Format floats = scaled_format(Model::kRgb);
  return {{}, image.width, image.height, floats, false, make_coding(floats, {})};
}

/// Straight, and fine enough for the conversion's bounds at half the bytes of floats.
Image converted_shape(const Image& image) {
  static const Format deep = *find_format("RGBA64_LE");
  static const Coding coding = make_coding(deep, {});
  return {{}, image.width, image.height, deep, false, coding};
}

/// Up to the stage `last`.
Staged staged_after(const PlannedLayer& planned, Stage last) {
  const View& view = planned.view;
  Staged staged{channel_of(planned.frame->shape(), view.channel)};
  staged.part = view.crop.value_or(staged.shape.bounds());
  if (last >= Stage::kTurn && view.turn.turns()) {
    staged.shape = turned_shape(staged.shape, staged.part, view.turn);
    staged.part = staged.shape.bounds();
  }
  if (last >= Stage::kKey && view.key) staged.shape = keyed_shape(staged.shape);
  if (last >= Stage::kConvert && view.colour) staged.shape = converted_shape(staged.shape);
  return staged;
}

struct Stager {
  Job& job;
  Products& products;
  const PlannedLayer& planned;
  const View& view = planned.view;

  Image uploaded(const Rect& area) const {
    Product* product = products.find(Stage::kUpload, planned, area);
    if (product != nullptr && product->is_made) return product->image;
    const LayerFrame& frame = *planned.frame;
    const MappedImage mapped = job.map(frame.buffer.get(), *frame.stream, GST_MAP_READ);
    const Image image = channel_of(mapped.image, view.channel);
    if (mapped.reachable) return image;
    if (product == nullptr)
      product = &products.add(Stage::kUpload, planned, image.snap(area), image.bounds());
    product->image = job.upload(image, product->area, product->memory);
    product->is_made = true;
    return product->image;
  }

  /// Calls make(product) unless the stage's product holds the area already.
  template <typename Make>
  Image kept(Stage stage, const Rect& area, Make make) const {
    Product* product = products.find(stage, planned, area);
    if (product != nullptr && product->is_made) return product->image;
    Image image = staged_after(planned, stage).shape;
    if (product == nullptr)
      product = &products.add(stage, planned, image.snap(area), image.bounds());
    image.planes = lay_out(job.device(), image, product->area, product->memory);
    make(image, product->area);
    constexpr std::array kDone{"", "turned ", "keyed ", "converted the colour of "};
    CUDAOPS_LOG(job.device().element(), kDone[static_cast<int>(stage)], product->area.width(), "x",
                product->area.height(), " pixels");
    product->image = image;
    product->is_made = true;
    return image;
  }

  Image turned(const Rect& area) const {
    if (!view.turn.turns()) return uploaded(area);
    return kept(Stage::kTurn, area, [&](const Image& dst, const Rect& window) {
      const Rect crop = staged_after(planned, Stage::kUpload).part;
      const Rect read = view.turn.inverse().apply(window, dst.width, dst.height);
      turn_planes(uploaded(read.moved(crop.left, crop.top)), crop, dst, window);
    });
  }

  void turn_planes(const Image& src, const Rect& crop, const Image& dst, const Rect& window) const {
    const bool by_plane = keeps_format_when_turned(src, crop);
    unsigned planes_done = 0;
    for (int c = 0; c < kComponents; ++c) {
      const Component from = src.format.components[c];
      const Component to = dst.format.components[c];
      if (to.step == 0 || (planes_done >> to.plane & 1) != 0) continue;
      planes_done |= 1U << to.plane;
      const int shift = dst.format.subsampling(c).x;
      const auto in_cells = [&](const Rect& pixels) {
        return Rect{pixels.left >> shift, pixels.top >> shift, pixels.right >> shift,
                    pixels.bottom >> shift};
      };
      const Plane& plane = src.planes[from.plane];
      job.run(&Backend::turn,
              TurnArgs{.src = {plane.data + (by_plane ? 0 : from.offset), plane.stride},
                       .src_step = from.step,
                       .src_shift = by_plane ? Subsampling{} : src.format.subsampling(c),
                       .src_interlaced = src.interlaced,
                       .crop = in_cells(crop),
                       .orientation = view.turn,
                       .dst = dst.planes[to.plane],
                       .window = in_cells(window),
                       .bytes = to.step});
    }
  }

  Image keyed(const Rect& area) const {
    if (!view.key) return turned(area);
    return kept(Stage::kKey, area, [&](const Image& dst, const Rect& window) {
      job.run(&Backend::key, KeyArgs{turned(window), *view.key, window, dst.planes});
    });
  }

  Image converted(const Rect& area) const {
    if (!view.colour) return keyed(area);
    return kept(Stage::kConvert, area, [&](const Image& dst, const Rect& window) {
      job.run(&Backend::convert, ConvertArgs{keyed(window),
                                             {dst, dst.planes},
                                             window,
                                             products.conversion(job.device(), *view.colour),
                                             view.alpha_mode == AlphaMode::kPremultiplied});
    });
  }
};

}  // namespace

Staged Staged::of(const PlannedLayer& planned) { return staged_after(planned, Stage::kConvert); }

Image run_stages(Job& job, Products& products, const PlannedLayer& planned, const Rect& area,
                 Stage last) {
  const Stager stager{job, products, planned};
  return last == Stage::kConvert ? stager.converted(area) : stager.turned(area);
}

}  // namespace cudaops
