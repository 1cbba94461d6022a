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
                        const Target target{src, dst.planes};
                        if (black) return draw_black(job, target);
                        if (std::holds_alternative<FrameAlpha>(plan.work))
                          return draw(job, target, plan);
                        if (std::holds_alternative<Redaction>(plan.work))
                          return hide(job, target, plan);
                        multiply(job, target, plan);
                      });
}

void Renderer::multiply(Job& job, const Target& target, Plan& plan) {
  const auto& options = std::get<MultiplyOptions>(plan.work);
  preparer_.prepare(job, target, plan.layers);
  if (plan.layers.empty())
    return job.run(&Backend::multiply, make_multiply(target, nullptr, options));
  const Layer& mask = plan.layers[0].layer;
  job.run(&Backend::multiply, make_multiply(target, &mask.image, options, mask.scaling));
}

/// Sprites, stamps and other layers each take a pass. All but the first are in place.
void Renderer::draw(Job& job, Target target, Plan& plan) {
  const FrameAlpha alpha = std::get<FrameAlpha>(plan.work);
  layers_.clear();
  promote_sprites(target.src.bounds(), plan);
  if (!plan.sprites.empty()) {
    const FrameAlpha unchanged{alpha.straight_in, alpha.straight_in};
    if (!target.in_place()) composite(job, target, unchanged);
    target.src.planes = target.dst;
    sprites_.draw(job, target, unchanged, plan);
  }
  const std::size_t stamps = separate_stamps(target.src, plan.layers);
  const LateStages late = preparer_.prepare(job, target, plan.layers);
  const std::span<const PlannedLayer> all = plan.layers;
  if (stamps != 0) {
    CUDAOPS_LOG(job.device().element(), "stamping ", stamps, " layers plane by plane");
    patches_.clear();
    add_patches(target, all.first(stamps), patches_);
    job.run(&Backend::fill_patches, PatchArgs{patches_, target.src.format.sample});
    target.src.planes = target.dst;
  }
  if (stamps == all.size() && target.in_place() && !alpha.converts()) return;
  for (const PlannedLayer& planned : all.subspan(stamps)) layers_.push_back(planned.layer);
  composite(job, target, alpha, late);
}

void Renderer::hide(Job& job, const Target& target, const Plan& plan) {
  const auto& hiding = std::get<Redaction>(plan.work);
  if (!target.in_place() && !hides_all(hiding, target.src.bounds())) {
    layers_.clear();
    composite(job, target, {});
  }
  redactor_.hide(job, target, video_, hiding, plan.layers.empty() ? nullptr : plan.layers.data());
}

/// Opaque, as the frame's own alpha could show a shape too.
void Renderer::draw_black(Job& job, const Target& target) {
  std::uint8_t* row = black_row_.reserve(job.device(), kMaxSide);
  if (!has_black_row_) {
    job.device().upload(row, std::vector<std::uint8_t>(kMaxSide).data(), kMaxSide);
    has_black_row_ = true;
  }
  Image black{{Plane{row, 0}}, target.src.width, target.src.height, *find_format("GRAY8")};
  black.coding = make_coding(black.format, {});
  layers_ = {Layer{.area = black.bounds(), .op = operators::kSource, .image = black}};
  composite(job, target, {});
}

void Renderer::composite(Job& job, const Target& target, FrameAlpha alpha, LateStages late) {
  CompositeArgs args{target, alpha, layers_, nullptr, late};
  // However small, a device's first block takes 2 MiB.
  if (args.needs_scratch())
    args.scratch = layer_table_.reserve(job.device(), kCompositeScratchBytes);
  job.run(&Backend::composite, args);
}

}  // namespace cudaops
