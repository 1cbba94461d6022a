#include "elements/redact/fit.h"

#include "base/side/mask_pad.h"

namespace cudaops {

Area Fitting::apply(const Area& part) const {
  const Area turned = turn.apply(part, 1.0, 1.0);
  return {area.left + turned.left * area.width(), area.top + turned.top * area.height(),
          area.left + turned.right * area.width(), area.top + turned.bottom * area.height()};
}

bool has_shape_of(const VideoStream& own, Orientation turn, const VideoStream& main) {
  return is_same_shape(shape_of(own, turn), shape_of(main, {}));
}

Fitting fitting_of(GstPad* pad, const VideoStream& own, Orientation turn, const VideoStream& main,
                   Fit fit) {
  const double own_shape = shape_of(own, turn);
  const double main_shape = shape_of(main, {});
  if (fit == Fit::kStretch || (fit == Fit::kAuto && is_same_shape(own_shape, main_shape)))
    return {turn};
  if (fit == Fit::kAuto) {
    const char* name = GST_PAD_NAME(pad);
    throw Error(
        GST_STREAM_ERROR_FORMAT,
        text("The ", own.shape.width, "x", own.shape.height, " frames on pad ", name,
             " do not have the shape of the ", main.shape.width, "x", main.shape.height,
             " video, once both are turned by their tags. Say how they were made: ", name,
             "::fit=stretch, letterbox or crop",
             is_same_shape(1 / own_shape, main_shape)
                 ? text("; or set ", name, "::upright=false if they are stored as the video is.")
                 : "."));
  }
  // With borders it reaches past the picture one way; cropped, it falls short the other.
  const double wider = own_shape / main_shape;
  const bool spans_width = (wider > 1) == (fit == Fit::kCrop);
  const double across = spans_width ? 0 : (wider - 1) / 2;
  const double down = spans_width ? (1 / wider - 1) / 2 : 0;
  return {turn, Area{0, 0, 1, 1}.grown(across, down)};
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

}  // namespace cudaops
