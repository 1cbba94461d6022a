#include "base/render/renderer.h"

#include "base/render/stamps.h"
#include "support/debug.h"

namespace cudaops {

BufferRef Renderer::render(BufferRef frame, Plan& plan) {
  if (plan.verdict == Plan::Verdict::kDrop) return nullptr;
  if (plan.layers.size() > kMaxLayers) {
    throw Error(GST_STREAM_ERROR_FORMAT, text("A frame has ", plan.layers.size(),
                                              " layers; the limit is ", kMaxLayers, "."));
  }
  const bool black = plan.verdict == Plan::Verdict::kBlack;
  if (black) plan.changed = {video_.shape.bounds()};
  if (plan.changed.empty()) return frame;
  return writer_.edit(std::move(frame), video_, plan.changed,
                      [&](Job& job, const Image& src, const Image& dst) {
                        const Canvas canvas{src, dst.planes};
                        if (black) return draw_black(job, canvas);
                        if (std::holds_alternative<FrameAlpha>(plan.work))
                          return draw(job, canvas, plan);
                        if (std::holds_alternative<Hiding>(plan.work))
                          return hide(job, canvas, plan);
                        multiply(job, canvas, plan);
                      });
}

void Renderer::multiply(Job& job, const Canvas& canvas, Plan& plan) {
  const auto& options = std::get<MultiplyOptions>(plan.work);
  preparer_.prepare(job, canvas, plan.layers);
  if (plan.layers.empty())
    return job.run(&Backend::multiply, make_multiply(canvas, nullptr, options));
  const Layer& mask = plan.layers[0].layer;
  job.run(&Backend::multiply, make_multiply(canvas, &mask.image, options, mask.scaling));
}

/// Sprites, stamps and other layers each take a pass. All but the first are in place.
void Renderer::draw(Job& job, Canvas canvas, Plan& plan) {
  const FrameAlpha alpha = std::get<FrameAlpha>(plan.work);
  layers_.clear();
  promote_sprites(canvas.src.bounds(), plan);
  if (!plan.sprites.empty()) {
    const FrameAlpha unchanged{alpha.straight_in, alpha.straight_in};
    if (!canvas.in_place()) composite(job, canvas, unchanged);
    canvas.src.planes = canvas.dst;
    sprites_.draw(job, canvas, unchanged, plan);
  }
  const std::size_t stamps = separate_stamps(canvas.src, plan.layers);
  const LateStages late = preparer_.prepare(job, canvas, plan.layers);
  const std::span<const PlannedLayer> all = plan.layers;
  if (stamps != 0) {
    CUDAOPS_LOG(job.engine().element(), "stamping ", stamps, " layers plane by plane");
    patches_.clear();
    add_patches(canvas, all.first(stamps), patches_);
    job.run(&Backend::fill_patches, PatchArgs{patches_, canvas.src.format.sample});
    canvas.src.planes = canvas.dst;
  }
  if (stamps == all.size() && canvas.in_place() && !alpha.converts()) return;
  for (const PlannedLayer& planned : all.subspan(stamps)) layers_.push_back(planned.layer);
  composite(job, canvas, alpha, late);
}

void Renderer::hide(Job& job, const Canvas& canvas, const Plan& plan) {
  const auto& hiding = std::get<Hiding>(plan.work);
  if (!canvas.in_place() && !hides_all(hiding, canvas.src.bounds())) {
    layers_.clear();
    composite(job, canvas, {});
  }
  hider_.hide(job, canvas, video_, hiding, plan.layers.empty() ? nullptr : plan.layers.data());
}

/// Opaque, as the frame's own alpha could show a shape too.
void Renderer::draw_black(Job& job, const Canvas& canvas) {
  std::uint8_t* row = black_row_.reserve(job.engine(), kMaxSide);
  if (!has_black_row_) {
    job.engine().upload(row, std::vector<std::uint8_t>(kMaxSide).data(), kMaxSide);
    has_black_row_ = true;
  }
  Image black{{Plane{row, 0}}, canvas.src.width, canvas.src.height, *find_format("GRAY8")};
  black.coding = make_coding(black.format, {});
  layers_ = {Layer{.area = black.bounds(), .op = operators::kSource, .image = black}};
  composite(job, canvas, {});
}

void Renderer::composite(Job& job, const Canvas& canvas, FrameAlpha alpha, LateStages late) {
  CompositeArgs args{canvas, alpha, layers_, nullptr, late};
  // However small, a device's first block takes 2 MiB.
  if (args.needs_scratch())
    args.scratch = layer_table_.reserve(job.engine(), kCompositeScratchBytes);
  job.run(&Backend::composite, args);
}

}  // namespace cudaops
