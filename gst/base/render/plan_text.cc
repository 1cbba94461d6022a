// A Plan in words, for debug output and tests.
#include "base/render/plan.h"
#include "support/error.h"

namespace cudaops {
namespace {

std::string name_of(const Image& image) {
  const auto known = std::ranges::find(known_formats(), image.format, &NamedFormat::format);
  const std::string_view other = image.format.sample.is_float() ? "floats" : "planes";
  return text(known != known_formats().end() ? known->name : other, " ", image.width, "x",
              image.height);
}

std::string name_of(const Step& step) {
  constexpr std::array kNames{"rotate", "key", "convert", "scale", "blit", "composite"};
  const Axes& axes = step.axes;
  const bool scales = axes.across.from != axes.across.to || axes.down.from != axes.down.to;
  return text(kNames[static_cast<std::size_t>(step.kind)],
              step.layer.is_keyed && step.kind >= Step::Kind::kScale ? ", keyed" : "",
              scales ? text(", ", filter_of(axes.across.method).name, " to ", axes.across.to, "x",
                            axes.down.to)
                     : "",
              step.layer.blitted.empty() ? "" : ", where the blit will not do");
}

}  // namespace

std::string describe(const Route& route) {
  std::string words = name_of(route.item->source->image);
  for (const Step& step : route.steps) words += " > " + name_of(step);
  return words;
}

std::string describe(const Plan& plan) {
  std::string words = "on " + name_of(plan.target.src);
  if (!plan.copies.empty()) words += "\n  the frame > blit";
  for (const Route& route : plan.direct) words += "\n  " + describe(route);
  if (!plan.overlays.empty()) words += text("\n  ", plan.overlays.size(), " overlays > composite");
  for (const Route& route : plan.layers) words += "\n  " + describe(route);
  return words;
}

}  // namespace cudaops
