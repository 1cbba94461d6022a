#include "elements/redact/fit.h"

#include <ranges>

#include "base/orientation_tags.h"
#include "base/side/mask_pad.h"

namespace cudaops {
namespace {

constexpr Area kWholeFrame{0, 0, 1, 1};

/// `rotation` is from the one stored frame to the other.
Fitting fitting_of(GstPad* pad, const FrameShape& own, Orientation rotation, const FrameShape& main,
                   Fit fit) {
  const double own_shape = own.aspect(rotation);
  const double main_shape = main.aspect();
  if (fit == Fit::kStretch || (fit == Fit::kAuto && is_same_shape(own_shape, main_shape)))
    return {{rotation}};
  if (fit == Fit::kAuto) {
    const char* name = GST_PAD_NAME(pad);
    throw Error(GST_STREAM_ERROR_FORMAT, "The ", own.width, "x", own.height, " frames on pad ",
                name, " do not have the shape of the ", main.width, "x", main.height,
                " video, once both are turned by their tags. Say how they were made: ", name,
                "::fit=stretch, letterbox or crop",
                is_same_shape(1 / own_shape, main_shape)
                    ? text("; or set ", name, "::upright=false if they are stored as the video is.")
                    : ".");
  }
  // With borders it reaches past the picture one way; cropped, it falls short the other.
  const double wider = own_shape / main_shape;
  const bool spans_width = (wider > 1) == (fit == Fit::kCrop);
  const Area area = spans_width ? kWholeFrame.grown(0, (1 / wider - 1) / 2)
                                : kWholeFrame.grown((wider - 1) / 2, 0);
  return {{rotation, area}, kWholeFrame, area.intersection(kWholeFrame), area == kWholeFrame};
}

}  // namespace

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

Orientation Fitter::Branch::rotation() const {
  Orientation all;
  for (const auto& flip : flips)
    all =
        orientation_of(direction_at(flip.get()).value_or(GST_VIDEO_ORIENTATION_IDENTITY)).then(all);
  return all;
}

void Fitter::inspect_upstream(Branch& branch) {
  const Pads other = path_to(&branch == &side_ ? main_.pad : side_.pad);
  Pads path = path_to(branch.pad);
  const auto fork = std::ranges::find_if(path, [&](auto& one) { return holds(other, one.get()); });
  is_forked_ = fork != path.end();
  branch.flips.clear();
  for (auto& one : std::span(path.begin(), fork)) {
    ObjectRef<GstElement> resizer = owner_of_type(one.get(), "GstCudaOpsResize");
    if (resizer && std::ranges::count(branch.resizers, resizer) == 0)
      branch.resizers.push_back(std::move(resizer));
    if (is_forked_ && direction_at(one.get())) branch.flips.push_back(std::move(one));
  }
}

std::vector<ResizeStep> Fitter::steps_of(Branch& branch, GstBuffer* frame) {
  std::vector<ResizeStep> steps = frame != nullptr ? resize_steps_of(frame) : branch.last_steps;
  if (!std::ranges::equal(steps, branch.last_steps, {}, &ResizeStep::element, &ResizeStep::element))
    inspect_upstream(branch);
  branch.last_steps = steps;
  // Of streams that never meet, one may come from any of several sources.
  const bool must_have_all =
      frame != nullptr && (is_forked_ || (&branch == &side_ && steps.empty()));
  for (const auto& resizer : branch.resizers) {
    if (!must_have_all || std::ranges::count(steps, resizer.get(), &ResizeStep::element) != 0 ||
        !has_unstated_geometry(resizer.get()))
      continue;
    throw Error(GST_STREAM_ERROR_FORMAT, GST_ELEMENT_NAME(resizer.get()),
                " crops or turns the frames for pad ", GST_PAD_NAME(branch.pad),
                ", and they have lost the GstCudaOpsSourceMeta that says how. Have the elements "
                "after it copy that meta, or crop and turn before the tee.");
  }
  std::erase_if(steps, [&](const ResizeStep& step) {
    const auto is_its = [&](const auto& resizer) { return resizer.get() == step.element; };
    return !step.moves_pixels() || (is_forked_ && std::ranges::none_of(branch.resizers, is_its));
  });
  return steps;
}

/// Nothing if cudaresizes have moved no pixel. `fit` and `upright` are for what others have done.
std::optional<Fitting> Fitter::by_metas(const SourceFrame& side, const MainFrame& main, Fit fit,
                                        bool upright) {
  const std::vector<ResizeStep> back = steps_of(side_, side.buffer.get());
  // A stream of its own that says nothing was made for the video as it arrives.
  if (back.empty() && !is_forked_) return std::nullopt;
  const std::vector<ResizeStep> forth = steps_of(main_, main.buffer);
  if (back.empty() && forth.empty()) return std::nullopt;
  if (side_.rotation().rotates() || main_.rotation().rotates()) {
    throw Error(GST_STREAM_ERROR_FORMAT, "The video and the stream on pad ",
                GST_PAD_NAME(side_.pad),
                " have both a cudaresize and a fixed videoflip after their tee. Turn with "
                "cudaresize's video-direction instead.");
  }

  // The side frame is followed through each element on the way to the main one.
  Fitting result;
  FrameShape shape = frame_shape_of(*side.stream, side.orientation);
  const auto pass = [&](const Mapping& mapping, const Area& bounds = kWholeFrame) {
    static_cast<Mapping&>(result) = result.then(mapping);
    result.seen = mapping.apply(result.seen).intersection(bounds);
  };
  // Through what other elements have done between two shapes.
  const auto reach = [&](const FrameShape& next, Fit how) {
    const Orientation rotation =
        upright ? shape.orientation.then(next.orientation.inverse()) : Orientation();
    const bool is_alike = is_same_shape(shape.aspect(rotation), next.aspect());
    const Fitting link = fitting_of(side_.pad, shape, rotation, next, is_alike ? Fit::kAuto : how);
    result.is_exact = result.is_exact && link.is_exact;
    pass(link);
  };
  for (const ResizeStep& step : back | std::views::reverse) {
    reach(step.to, fit);
    pass(step.mapping().inverse(), step.from.fractions(step.crop));
    shape = step.from;
  }
  result.picture = result.inverse().apply(result.seen);
  Area shown = kWholeFrame;
  for (const ResizeStep& step : forth) {
    reach(step.from, std::exchange(fit, Fit::kAuto));
    pass(step.mapping());
    shape = step.to;
    shown = step.mapping().apply(shown).intersection(step.to.fractions(step.place));
  }
  reach(frame_shape_of(main.video, main.orientation), fit);
  // The video's own borders hold nothing to hide.
  constexpr double kRoundingError = 1e-9;
  const Area wider = result.seen.grown(kRoundingError, kRoundingError);
  result.seen = {wider.left <= shown.left ? 0 : result.seen.left,
                 wider.top <= shown.top ? 0 : result.seen.top,
                 wider.right >= shown.right ? 1 : result.seen.right,
                 wider.bottom >= shown.bottom ? 1 : result.seen.bottom};
  return result;
}

void Fitter::check(Orientation main_tag, std::optional<Orientation> side_tag) const {
  const auto keeps_rotation = [](const Branch& one) {
    return one.rotation() == one.first_rotation;
  };
  const bool keep_tags =
      main_tag == main_.first_tag && side_tag.value_or(side_.first_tag) == side_.first_tag;
  const bool has_flips = !side_.flips.empty() || !main_.flips.empty();
  if (!follows_flips_ ||
      (keeps_rotation(side_) && keeps_rotation(main_) && (keep_tags || !has_flips)))
    return;
  throw Error(GST_STREAM_ERROR_FAILED, "The video and the stream on pad ", GST_PAD_NAME(side_.pad),
              " are turned apart after their tee, and that has changed while playing. Put "
              "videoflip before the tee.");
}

Fitting Fitter::fit(GstPad* pad, const SourceFrame& side, const MainFrame& main, Fit fit,
                    std::optional<bool> upright, const std::function<bool()>& is_still) {
  if (pad != pad_.get()) {
    *this = {};
    pad_ = share_object(side_.pad = pad);
    main_.pad = input_of(pad).main_pad();
    inspect_upstream(side_);
    inspect_upstream(main_);
  }
  if (const auto known = by_metas(side, main, fit, upright.value_or(true))) return *known;
  Orientation rotation = MaskChecker::rotation_of(side, main.video, main.orientation, upright);
  if (upright.value_or(true)) {
    if (!std::exchange(follows_flips_, true)) {
      for (Branch* branch : {&side_, &main_}) {
        inspect_upstream(*branch);
        branch->first_tag = branch == &side_ ? side.orientation : main.orientation;
        branch->first_rotation = branch->rotation();
      }
    }
    check(main.orientation, side.orientation);
    rotation = side_.first_rotation.inverse().then(rotation).then(main_.first_rotation);
  }
  const FrameShape own = frame_shape_of(*side.stream);
  const FrameShape video = frame_shape_of(main.video);
  const bool is_stretched = fit == Fit::kAuto &&
                            !is_same_shape(own.aspect(rotation), video.aspect()) && is_still &&
                            is_still();
  return fitting_of(pad, own, rotation, video, is_stretched ? Fit::kStretch : fit);
}

}  // namespace cudaops
