#include "base/render/renderer.h"

#include "base/render/blits.h"
#include "base/render/route_runner.h"
#include "support/debug.h"

namespace cudaops {

/// Counts the frames on which its picture has been scaled to this size.
bool Renderer::is_held(const Item& item) {
  // A layer of a lower frame rate shows up to three times, too few to pay for a step of its own.
  constexpr int kLeastUses = 4;
  const Source& source = *item.source;
  if (!source.frame || !item.is_scaled()) return false;
  const Axes size{{.to = item.rect.width()}, {.to = item.rect.height()}};
  const ImageKey key{source.frame->content, Step::Kind::kComposite, source, size};
  return cache_.picture(key, source.frame, {}, {}).uses >= kLeastUses;
}

void Renderer::render(Job& job, const Target& target, const Pass& pass) {
  cache_.begin_frame();
  std::vector<const Item*> held;
  for (const Item& item : pass.items) {
    if (pass.items.size() <= kMaxLayers && is_held(item)) held.push_back(&item);
  }
  const Plan plan = cudaops::plan(target, pass, held);
  if (plan.layers.size() > kMaxLayers || plan.overlays.size() > kMaxOverlays) {
    throw Error(GST_STREAM_ERROR_FORMAT, "A frame has ", plan.layers.size(), " layers and ",
                plan.overlays.size(), " overlays; the limits are ", kMaxLayers, " and ",
                kMaxOverlays, ".");
  }
  if (is_debugging(job.device().element(), GST_LEVEL_DEBUG)) tell(job, describe(plan));

  const std::uint64_t content = new_content();
  blits_.clear();
  for (const Rect& area : plan.copies) add_copies(target, area, blits_);
  for (const Route& route : plan.direct) {
    RouteRunner runner(job, cache_, route, content);
    const Step& last = route.steps.back();
    if (last.kind == Step::Kind::kBlit) {
      runner.add_blits(pass.resampling ? last.result.planes : target.dst, blits_);
    } else if (last.kind == Step::Kind::kConvert) {
      ConvertArgs args = runner.convert_args(*pass.resampling->conversion);
      args.flattens = args.src.format.has_alpha && !plan.alpha.straight_out;
      args.dithers = pass.resampling->dithers;
      job.run(&Backend::convert, args);
    } else {
      const Layer layer = runner.layer();
      composite(job, {{last.result, last.result.planes}, plan.alpha, {&layer, 1}});
    }
  }
  if (!blits_.empty()) job.run(&Backend::blit, BlitArgs{blits_, target.src.format.sample});
  if (!plan.composites()) return;

  layers_.clear();
  PendingResolves pending;
  for (const Route& route : plan.layers)
    layers_.push_back(RouteRunner(job, cache_, route, content).layer(&pending));
  pending.run(job);
  CompositeArgs args{plan.target, plan.alpha, layers_};
  if (!plan.overlays.empty()) atlas_.prepare(job.device(), plan.overlays, args);
  composite(job, args);
}

Layer Renderer::layer_of(Job& job, const Image& target, const Item& item) {
  cache_.begin_frame();
  const Route route = plan_layer(target, item, is_held(item));
  if (is_debugging(job.device().element(), GST_LEVEL_DEBUG)) tell(job, describe(route));
  return RouteRunner(job, cache_, route, new_content()).layer();
}

void Renderer::composite(Job& job, CompositeArgs args) {
  args.scratch = tables_.reserve(job.device(), args.scratch_bytes());
  job.run(&Backend::composite, args);
}

void Renderer::tell(Job& job, std::string route) {
  if (route == told_) return;
  told_ = std::move(route);
  CUDAOPS_DEBUG(job.device().element(), "route: ", told_);
}

}  // namespace cudaops
