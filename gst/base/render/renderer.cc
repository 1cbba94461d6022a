#include "base/render/renderer.h"

#include "base/render/stamps.h"
#include "support/debug.h"

namespace cudaops {

BufferRef Renderer::render(BufferRef frame, Plan& plan) {
  if (plan.verdict == Plan::Verdict::kDrop) return nullptr;
  const bool black = plan.verdict == Plan::Verdict::kBlack;
  if (black) plan.changed = {video_.shape.bounds()};
  if (plan.changed.empty()) return frame;
  return writer_.edit(std::move(frame), video_, plan.changed,
                      [&](Job& job, const Image& src, const Image& dst) {
                        const Canvas canvas{src, dst.planes};
                        black ? draw_black(job, canvas) : draw(job, canvas, plan);
                      });
}

void Renderer::draw(Job& job, const Canvas& canvas, Plan& plan) {
  const auto* options = std::get_if<MultiplyOptions>(&plan.work);
  const std::size_t stamps = options != nullptr ? 0 : separate_stamps(canvas.src, plan.layers);
  preparer_.prepare(job, canvas, plan.layers);
  if (options != nullptr) {
    if (plan.layers.empty())
      return job.run(&Backend::multiply, make_multiply(canvas, nullptr, *options));
    const Layer& mask = plan.layers[0].layer;
    return job.run(&Backend::multiply, make_multiply(canvas, &mask.image, *options, mask.scaling));
  }
  const std::span<const PlannedLayer> all = plan.layers;
  Canvas stamped = canvas;
  if (stamps != 0) {
    CUDAOPS_LOG(job.engine().element(), "stamping ", stamps, " layers plane by plane");
    patches_.clear();
    add_patches(canvas, all.first(stamps), patches_);
    job.run(&Backend::fill_patches, PatchArgs{patches_, canvas.src.format.sample});
    if (stamps == all.size()) return;
    stamped.src.planes = canvas.dst;
  }
  layers_.clear();
  for (const PlannedLayer& planned : all.subspan(stamps)) layers_.push_back(planned.layer);
  composite(job, stamped, std::get<FrameAlpha>(plan.work));
}

/// Opaque, as the frame's own alpha could show a shape too.
void Renderer::draw_black(Job& job, const Canvas& canvas) {
  static constexpr std::array<std::uint8_t, kMaxSide> kZeros{};
  std::uint8_t* row = black_row_.reserve(job.engine(), kMaxSide);
  if (!has_black_row_) {
    job.engine().copy(Direction::kToEngine, {row, kMaxSide},
                      {const_cast<std::uint8_t*>(kZeros.data()), kMaxSide}, kMaxSide, 1);
    has_black_row_ = true;
  }
  Image black{{Plane{row, 0}}, canvas.src.width, canvas.src.height, *find_format("GRAY8")};
  black.coding = make_coding(black.format, {});
  layers_ = {Layer{.area = black.bounds(), .op = operators::kSource, .image = black}};
  composite(job, canvas, {});
}

void Renderer::composite(Job& job, const Canvas& canvas, FrameAlpha alpha) {
  job.run(&Backend::composite,
          CompositeArgs{canvas, alpha, layers_,
                        layer_table_.reserve(job.engine(), kCompositeScratchBytes)});
}

}  // namespace cudaops
