#include "base/mask_warnings.h"

#include <utility>

#include "memory/reducer.h"
#include "support/error.h"

namespace cudaops {
namespace {

bool is_opaque(Engine& engine, const LayerFrame& frame) {
  const Image& shape = frame.stream->shape;
  const Accumulator below_opaque{
      {.component = kAlpha},
      {.has_floor = true, .floor = Limit::lower(shape.format.sample.max_code())},
      {shape.bounds()}};
  Reducer reducer(engine);
  Job job(engine, frame.buffer.get());
  reducer.reduce(job, frame.buffer.get(), *frame.stream, {&below_opaque, 1});
  return reducer.await(job)[0].floored == 0;
}

}  // namespace

void MaskWarnings::check(Engine& engine, const LayerFrame& mask, Channel channel, bool uses_alpha) {
  if (warned_of_alpha_ || (channel == Channel::kColor && uses_alpha)) return;
  if (mask.stream == checked_stream_ && channel == checked_channel_) return;
  checked_stream_ = mask.stream;
  checked_channel_ = channel;
  check_alpha(engine, mask, channel);
}

void MaskWarnings::check_orientation(const OrientationTags& tags) {
  if (!tags.orientation().turns() || std::exchange(warned_of_orientation_, true)) return;
  post_warning(
      element_,
      text("The video is tagged image-orientation=", tags.name(),
           ", and the mask is laid on the frame as it is stored, not as it is seen. Set "
           "mask::upright=true, or put videoflip video-direction=auto before this element."));
}

void MaskWarnings::check_alpha(Engine& engine, const LayerFrame& mask, Channel channel) {
  const bool has_alpha = mask.stream->shape.format.has_alpha;
  if (channel == Channel::kColor && has_alpha && !is_opaque(engine, mask)) {
    warned_of_alpha_ = true;
    post_warning(element_,
                 "The mask is not opaque, and its alpha is ignored. If its shape is in its "
                 "transparency, set mask::channel=alpha or mask::channel=inverse-alpha.");
  } else if (channel != Channel::kColor && !has_alpha) {
    warned_of_alpha_ = true;
    post_warning(element_, text("mask::channel asks for alpha, which the mask's format, ",
                                GST_VIDEO_INFO_NAME(&mask.stream->info),
                                ", lacks. It counts as opaque, and so hides ",
                                channel == Channel::kAlpha ? "nothing." : "everything."));
  }
}

}  // namespace cudaops
