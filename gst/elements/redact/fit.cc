#include "elements/redact/fit.h"

#include <gst/base/gstbasetransform.h>

#include <ranges>

#include "base/orientation_tags.h"

namespace cudaops {
namespace {

constexpr Area kWholeFrame{0, 0, 1, 1};

/// Follows a side frame through each element on the way to the main one.
struct Trail {
  void pass(const Mapping& mapping, const Area& bounds = kWholeFrame) {
    static_cast<Mapping&>(fitting) = fitting.then(mapping);
    fitting.seen = mapping.apply(fitting.seen).intersection(bounds);
  }

  /// Through what other elements have done between two shapes.
  void reach(const FrameShape& next, Fit fit) {
    const Orientation rotation =
        upright ? shape.orientation.then(next.orientation.inverse()) : Orientation();
    const bool is_alike = is_same_shape(shape.aspect(rotation), next.aspect());
    const Fitting link = fitting_of(pad, shape, rotation, next, is_alike ? Fit::kAuto : fit);
    fitting.is_exact = fitting.is_exact && link.is_exact;
    pass(link);
  }

  GstPad* pad;
  bool upright;
  FrameShape shape;
  Fitting fitting;
};

}  // namespace

Fitting fitting_of(GstPad* pad, const FrameShape& own, Orientation rotation, const FrameShape& main,
                   Fit fit) {
  const double own_shape = own.aspect(rotation);
  const double main_shape = main.aspect();
  if (fit == Fit::kStretch || (fit == Fit::kAuto && is_same_shape(own_shape, main_shape)))
    return {{rotation}};
  if (fit == Fit::kAuto) {
    const char* name = GST_PAD_NAME(pad);
    throw Error(
        GST_STREAM_ERROR_FORMAT,
        text("The ", own.width, "x", own.height, " frames on pad ", name,
             " do not have the shape of the ", main.width, "x", main.height,
             " video, once both are turned by their tags. Say how they were made: ", name,
             "::fit=stretch, letterbox or crop",
             is_same_shape(1 / own_shape, main_shape)
                 ? text("; or set ", name, "::upright=false if they are stored as the video is.")
                 : "."));
  }
  // With borders it reaches past the picture one way; cropped, it falls short the other.
  const double wider = own_shape / main_shape;
  const bool spans_width = (wider > 1) == (fit == Fit::kCrop);
  const Area area = spans_width ? kWholeFrame.grown(0, (1 / wider - 1) / 2)
                                : kWholeFrame.grown((wider - 1) / 2, 0);
  return {{rotation, area}, kWholeFrame, area.intersection(kWholeFrame), area == kWholeFrame};
}

Rect pixels_within(const Area& part, const FrameShape& frame) {
  const auto span = [](double begin, double end, int size) {
    constexpr double kRoundingError = 1e-6;
    const double first = std::clamp(std::ceil(begin * size - kRoundingError), 0.0, size - 1.0);
    return std::pair(
        static_cast<int>(first),
        static_cast<int>(std::clamp(end * size + kRoundingError, first + 1, 1.0 * size)));
  };
  const auto [left, right] = span(part.left, part.right, frame.width);
  const auto [top, bottom] = span(part.top, part.bottom, frame.height);
  return {left, top, right, bottom};
}

void Resizings::inspect_upstream(Branch& branch, GstPad* pad, GstPad* other) {
  std::optional<Pads> path = path_since_fork(pad, other);
  is_forked_ = path.has_value();
  branch.flips = flips_since_fork(pad, other);
  for (const auto& one : is_forked_ ? std::move(*path) : path_to(pad)) {
    ObjectRef<GstElement> resizer = owner_of_type(one.get(), "GstCudaOpsResize");
    if (resizer && std::ranges::count(branch.resizers, resizer) == 0)
      branch.resizers.push_back(std::move(resizer));
  }
}

std::vector<ResizeStep> Resizings::steps_of(Branch& branch, GstBuffer* frame, GstPad* pad,
                                            GstPad* other) {
  std::vector<ResizeStep> steps = frame != nullptr ? resize_steps_of(frame) : branch.last_steps;
  if (!std::ranges::equal(steps, branch.last_steps, {}, &ResizeStep::element, &ResizeStep::element))
    inspect_upstream(branch, pad, other);
  branch.last_steps = steps;
  // Of streams that never meet, one may come from any of several sources.
  const bool must_have_all =
      frame != nullptr && (is_forked_ || (&branch == &side_ && steps.empty()));
  for (const auto& resizer : branch.resizers) {
    if (!must_have_all || std::ranges::count(steps, resizer.get(), &ResizeStep::element) != 0 ||
        !has_unstated_geometry(resizer.get()))
      continue;
    throw Error(GST_STREAM_ERROR_FORMAT,
                text(GST_ELEMENT_NAME(resizer.get()), " crops or turns the frames for pad ",
                     GST_PAD_NAME(pad),
                     ", and they have lost the GstCudaOpsSourceMeta that says how. Have the "
                     "elements after it "
                     "copy that meta, or crop and turn before the tee."));
  }
  std::erase_if(steps, [&](const ResizeStep& step) {
    const auto is_its = [&](const auto& resizer) { return resizer.get() == step.element; };
    return !step.moves_pixels() || (is_forked_ && std::ranges::none_of(branch.resizers, is_its));
  });
  return steps;
}

std::optional<Fitting> Resizings::fitting(GstPad* pad, const SourceFrame& side, GstPad* main_pad,
                                          const MainFrame& main, Fit fit, bool upright) {
  if (pad != pad_.get()) {
    *this = {};
    pad_ = share_object(pad);
    inspect_upstream(side_, pad, main_pad);
    inspect_upstream(main_, main_pad, pad);
  }
  const std::vector<ResizeStep> back = steps_of(side_, side.buffer.get(), pad, main_pad);
  // A stream of its own that says nothing was made for the video as it arrives.
  if (back.empty() && !is_forked_) return std::nullopt;
  const std::vector<ResizeStep> forth = steps_of(main_, main.buffer, main_pad, pad);
  if (back.empty() && forth.empty()) return std::nullopt;
  if (fixed_rotation_of(side_.flips).rotates() || fixed_rotation_of(main_.flips).rotates()) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                text("The video and the stream on pad ", GST_PAD_NAME(pad),
                     " have both a cudaresize and a fixed videoflip "
                     "after their tee. Turn with cudaresize's video-direction instead."));
  }

  Trail trail{pad, upright, frame_shape_of(*side.stream, side.orientation)};
  Fitting& result = trail.fitting;
  for (const ResizeStep& step : back | std::views::reverse) {
    trail.reach(step.to, fit);
    trail.pass(step.mapping().inverse(), step.from.fractions(step.crop));
    trail.shape = step.from;
  }
  result.picture = result.inverse().apply(result.seen);
  Area shown = kWholeFrame;
  for (const ResizeStep& step : forth) {
    trail.reach(step.from, std::exchange(fit, Fit::kAuto));
    trail.pass(step.mapping());
    trail.shape = step.to;
    shown = step.mapping().apply(shown).intersection(step.to.fractions(step.place));
  }
  trail.reach(frame_shape_of(main.video, main.orientation), fit);
  // The video's own borders hold nothing to hide.
  constexpr double kRoundingError = 1e-9;
  const Area wider = result.seen.grown(kRoundingError, kRoundingError);
  result.seen = {wider.left <= shown.left ? 0 : result.seen.left,
                 wider.top <= shown.top ? 0 : result.seen.top,
                 wider.right >= shown.right ? 1 : result.seen.right,
                 wider.bottom >= shown.bottom ? 1 : result.seen.bottom};
  return result;
}

Orientation FixedRotations::apply(Orientation by_tags, std::array<Orientation, 2> tags, GstPad* pad,
                                  GstPad* main_pad) {
  auto& [side, main] = branches_;
  if (pad != pad_.get()) {
    pad_ = share_object(pad);
    side.flips = flips_since_fork(pad, main_pad);
    main.flips = flips_since_fork(main_pad, pad);
    for (int i = 0; i < 2; ++i) {
      branches_[i].fixed = fixed_rotation_of(branches_[i].flips);
      branches_[i].tag = tags[i];
    }
  }
  expect(tags);
  return side.fixed.inverse().then(by_tags).then(main.fixed);
}

void FixedRotations::check(Orientation main_tag) const { expect({branches_[0].tag, main_tag}); }

void FixedRotations::expect(std::array<Orientation, 2> tags) const {
  const auto& [side, main] = branches_;
  if ((side.flips.empty() && main.flips.empty()) ||
      (tags == std::array{side.tag, main.tag} && fixed_rotation_of(side.flips) == side.fixed &&
       fixed_rotation_of(main.flips) == main.fixed))
    return;
  throw Error(GST_STREAM_ERROR_FAILED,
              text("The video and the stream on pad ", GST_PAD_NAME(pad_.get()),
                   " are turned apart after their tee, and that has changed while playing. Put "
                   "videoflip before the tee."));
}

Fitting ReportFitter::fitting(GstElement* element, GstPad* pad, const SideSettings& settings,
                              const SourceFrame& seen, const MainFrame& main) {
  const bool upright = settings.upright.value_or(true);
  GstPad* main_pad = GST_BASE_TRANSFORM_SINK_PAD(element);
  if (const auto by_meta = resizings_.fitting(pad, seen, main_pad, main, settings.fit, upright))
    return *by_meta;
  const Orientation rotation =
      upright ? fixed_rotations_.apply(seen.orientation.then(main.orientation.inverse()),
                                       {seen.orientation, main.orientation}, pad, main_pad)
              : Orientation{};
  return fitting_of(pad, frame_shape_of(*seen.stream), rotation, frame_shape_of(main.video),
                    settings.fit);
}

}  // namespace cudaops
