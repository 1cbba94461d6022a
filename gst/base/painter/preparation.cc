#include "base/painter/preparation.h"

#include "core/triangle_filter.h"

namespace cudaops {

Preparation::Result Preparation::prepare(Job& job, const SideFrame& frame, const View& view) {
  const Image& shape = frame.stream->shape;
  if (view.width == shape.width && view.height == shape.height) {
    return {fetch(job, frame, view.window), view.alpha_mode, 0, 0};
  }

  if (scaled_.serial != frame.serial || scaled_view_ != view) {
    scaled_.serial = 0;
    Image& scaled = scaled_.image;
    scaled = {{}, view.window.width(), view.window.height(), scaled_format(view.grey)};
    scaled.coding = make_coding(scaled.format, {});
    scaled.planes = lay_out(job.engine(), scaled, scaled.bounds(), scaled_.memory);
    ScaleArgs args{shape,       view.alpha_mode, view.width, view.height,
                   view.window, scaled.planes,   view.grey};
    args.src = fetch(job, frame, source_area(args));
    job.run(&Backend::scale, args);
    scaled_.serial = frame.serial;
    scaled_view_ = view;
  }
  return {scaled_.image, AlphaMode::kPremultiplied, view.window.left, view.window.top};
}

Image Preparation::fetch(Job& job, const SideFrame& frame, const Rect& area) {
  if (uploaded_.serial == frame.serial && uploaded_area_.intersection(area) == area) {
    return uploaded_.image;
  }
  const MappedImage mapped = job.map(frame.buffer.get(), *frame.stream, GST_MAP_READ);
  if (mapped.reachable) return mapped.image;
  uploaded_.serial = 0;
  uploaded_.image = job.upload(mapped.image, area, uploaded_.memory);
  uploaded_.serial = frame.serial;
  uploaded_area_ = mapped.image.snap(area);
  return uploaded_.image;
}

}  // namespace cudaops
