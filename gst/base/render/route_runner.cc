#include "base/render/route_runner.h"

#include "base/render/blits.h"
#include "base/render/rotation.h"
#include "support/debug.h"

namespace cudaops {
namespace {

using enum Step::Kind;

/// Source pixels that hold the taps of the outputs [begin, end). A table gives all outputs the most
/// taps that any has, and so reaches up to twice as far as the filter.
std::pair<int, int> reach_of(const Axis& luma, const Axis& chroma, int begin, int end) {
  if (luma.is_identity() && (chroma.to == 0 || chroma.is_identity()))
    return {luma.origin + begin, luma.origin + end};
  const Axis& wider = chroma.to != 0 && chroma.radius() > luma.radius() ? chroma : luma;
  const double margin = 4 * wider.radius() + 4 * luma.shrink() + 12;
  const double step = luma.target_cell * luma.shrink();
  return {static_cast<int>(luma.origin + begin * step - margin),
          static_cast<int>(luma.origin + end * step + margin)};
}

/// The pixels of its input that a step reads to make an area of its result.
Rect input_area(const Step& step, const Rect& area) {
  const Rect part = area.moved(-step.layer.x, -step.layer.y);
  if (step.kind != kBlit && !step.layer.scaling.applies()) return part;
  // But for a blit, a GPU makes whole tiles, and reads whole runs of samples.
  const int more = step.kind == kBlit ? 0 : kTileWidth - 1;
  const int run = step.kind == kBlit ? 0 : Scaling::kOtherRun << step.layer.image.format.chroma.x;
  const Axes& axes = step.axes;
  const auto [left, right] =
      reach_of(axes.across, axes.chroma_across, part.left - more, part.right + more);
  const auto [top, bottom] =
      reach_of(axes.down, axes.chroma_down, part.top - more, part.bottom + more);
  return step.layer.image.bounds().intersection({left - 2 * run, top, right + 2 * run, bottom});
}

}  // namespace

void PendingResolves::run(Job& job) {
  if (!resolves.empty()) job.run(&Backend::resolve, ResolveArgs(resolves));
  for (Cache::Entry* entry : entries) entry->is_made = true;
}

RouteRunner::RouteRunner(Job& job, Cache& cache, const Route& route, std::uint64_t content)
    : job_(job),
      cache_(cache),
      route_(route),
      source_(*route.item->source),
      content_(source_.frame ? source_.frame->content : content),
      last_(static_cast<int>(route.steps.size()) - 1) {}

/// With null, of the source as it is stored.
ImageKey RouteRunner::key_of(const Step* step) const {
  ImageKey key{content_, std::nullopt, {.channel = source_.channel}};
  if (step == nullptr) return key;
  key.step = step->kind;
  key.axes = step->axes;
  SourceOptions& options = key.options;
  if (step->kind >= kScale) options = source_;
  if (source_.orientation.rotates()) options.crop = source_.crop;
  options.orientation = source_.orientation;
  if (step->kind >= kKey) options.key = source_.key;
  if (step->kind >= kConvert) {
    options.colour = source_.colour;
    options.alpha_mode = source_.alpha_mode;
  }
  return key;
}

Planes RouteRunner::upload(const Rect& area) {
  if (!source_.frame) return source_.image.planes;
  GstBuffer* buffer = source_.frame->buffer.get();
  const auto map = [&] {
    return job_.map(buffer, *source_.frame->stream, GST_MAP_READ).image.planes;
  };
  if (job_.device().works_on_host() || job_.device().device_map_flag(buffer) != 0) return map();
  Image image = route_.steps[0].layer.image;
  Cache::Entry& entry = cache_.picture(key_of(nullptr), source_.frame, image, area);
  if (!entry.is_made) {
    image.planes = map();
    entry.planes = job_.upload(image, entry.area, entry.memory).planes;
    entry.is_made = true;
  }
  return entry.planes;
}

/// What the step before has made, valid within `area`.
Planes RouteRunner::input_of(int index, const Rect& area) {
  if (index == 0) return upload(area);
  const Step& step = route_.steps[index - 1];
  Cache::Entry& entry = cache_.picture(key_of(&step), source_.frame, step.result, area);
  const bool waits = pending_ != nullptr && index == last_ && step.kind == kScale;
  if (!entry.is_made && !(waits && std::ranges::count(pending_->entries, &entry) != 0)) {
    entry.planes = lay_out(job_.device(), step.result, entry.area, entry.memory);
    if (waits) {
      pending_->resolves.push_back(resolve_args(index - 1, entry.planes, entry.area));
      pending_->entries.push_back(&entry);
    } else {
      run(index - 1, entry.planes, entry.area);
      entry.is_made = true;
    }
    CUDAOPS_LOG(job_.device().element(), "made ", entry.area.width(), "x", entry.area.height(),
                " pixels by step ", index, " of ", describe(route_));
  }
  return entry.planes;
}

Layer RouteRunner::layer(PendingResolves* pending) {
  pending_ = pending;
  return bind(last_, route_.steps[last_].layer.area);
}

Layer RouteRunner::bind(int index, const Rect& area) {
  const Step& step = route_.steps[index];
  Layer layer = step.layer;
  layer.area = area;
  const Rect read = input_area(step, area);
  layer.image.planes = input_of(index, read);
  Scaling& scaling = layer.scaling;
  if (!scaling.applies()) return layer;
  const auto taps = [&](const Axis& axis, const TapTiles& tiles) {
    const bool cuts = job_.device().backend().scales_tiles;
    return cache_.taps(job_.device(), {{axis}, 1, cuts ? tiles : TapTiles{}}).taps;
  };
  const bool by_codes = scaling.kind == Scaling::Kind::kCodes;
  const auto columns = [&](int run) {
    return TapTiles{kTileWidth, run, layer.x & 3, by_codes || layer.image.format.chroma.x != 0};
  };
  const TapTiles rows{.outputs = 2,
                      .offset = layer.y & 3,
                      .has_fields = step.result.interlaced && step.result.format.chroma.y != 0};
  scaling.source_area = read;
  scaling.across =
      taps(step.axes.across, columns(by_codes ? Scaling::kLumaRun : Scaling::kOtherRun));
  scaling.down = taps(step.axes.down, rows);
  if (by_codes) {
    scaling.chroma_across = taps(step.axes.chroma_across, columns(Scaling::kOtherRun));
    scaling.chroma_down = taps(step.axes.chroma_down, rows);
  }
  return layer;
}

void RouteRunner::add_blits(int index, const Rect& area, const Planes& dst,
                            std::span<const Rect> parts, std::vector<Blit>& blits) {
  const Step& step = route_.steps[index];
  const Rect read = input_area(step, area);
  cudaops::add_blits(job_.device(), cache_, step, input_of(index, read),
                     step.layer.image.snap(read), dst, parts, blits);
}

void RouteRunner::add_blits(const Planes& dst, std::vector<Blit>& blits) {
  add_blits(last_, route_.steps[last_].layer.area, dst, route_.parts, blits);
}

ConvertArgs RouteRunner::convert_args(int index, const Planes& dst, const Rect& area,
                                      const Conversion& conversion) {
  const Step& step = route_.steps[index];
  ConvertArgs args{step.layer.image,
                   {step.result, dst},
                   area,
                   conversion,
                   step.layer.alpha_mode == AlphaMode::kPremultiplied};
  args.src.planes = input_of(index, area);
  args.target.src.planes = dst;
  return args;
}

ConvertArgs RouteRunner::convert_args(const Conversion& conversion) {
  const Image& result = route_.steps[last_].result;
  return convert_args(last_, result.planes, result.bounds(), conversion);
}

Resolve RouteRunner::resolve_args(int index, const Planes& dst, const Rect& area) {
  Resolve resolve{bind(index, area), route_.steps[index].result};
  resolve.dst.planes = dst;
  return resolve;
}

void RouteRunner::run(int index, const Planes& dst, const Rect& area) {
  const Step& step = route_.steps[index];
  if (step.kind == kRotate) {
    const Rotation rotation(step.layer.image, source_.cropped(), source_.orientation);
    job_.run(&Backend::rotate, rotation.args(input_of(index, rotation.origin_of(area)), dst, area));
  } else if (step.kind == kConvert) {
    const Conversion& conversion = cache_.conversion(job_.device(), *source_.colour);
    job_.run(&Backend::convert, convert_args(index, dst, area, conversion));
  } else if (step.kind == kBlit) {
    std::vector<Blit> blits;
    add_blits(index, area, dst, {&area, 1}, blits);
    job_.run(&Backend::blit, BlitArgs{blits, step.result.format.sample});
  } else {
    const Resolve resolve = resolve_args(index, dst, area);
    job_.run(&Backend::resolve, ResolveArgs{&resolve, 1});
  }
}

}  // namespace cudaops
