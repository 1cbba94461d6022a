#include "elements/redact/held_boxes.h"

#include <utility>

namespace cudaops {

void HeldBoxes::begin_frame(Time position, Time hold, const Image& frame, Partly partly) {
  const Time step = position - std::exchange(position_, position).value_or(position);
  // A camera's timestamps may stumble, which is no reason to show a face.
  const bool has_gone_back = std::exchange(may_jump_, false) && step < 0;
  const bool keeps_none = has_gone_back || hold == 0 || step > hold;
  clock_ += keeps_none ? 0 : std::max<Time>(step, 0);
  const auto is_over = [&](Time at) { return keeps_none || clock_ - at > hold; };
  while (!batches_.empty() && is_over(batches_.front().at)) drop_oldest();
  if (overflowed_at_ && is_over(*overflowed_at_)) overflowed_at_.reset();
  if (frame.width != width_ || frame.height != height_) rescale(frame, partly);
}

void HeldBoxes::rescale(const Image& frame, Partly partly) {
  const auto scaled = [&](int x, int y) {
    return Point{1.0 * x * frame.width / width_, 1.0 * y * frame.height / height_};
  };
  size_ = 0;
  for (Batch& batch : batches_) {
    for (const Box& box : std::exchange(batch.boxes, {})) {
      add_box(scaled(box.left, box.top), scaled(box.right, box.bottom), frame.width, frame.height,
              partly, batch.boxes);
    }
    size_ += batch.boxes.size();
  }
  width_ = frame.width;
  height_ = frame.height;
}

void HeldBoxes::add(std::vector<Box> boxes) {
  if (boxes.empty()) return;
  if (!batches_.empty()) {
    // What stands still is not held once for each frame. Detectors keep their order.
    std::vector<Box>& last = batches_.back().boxes;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < last.size(); ++i) {
      if (i >= boxes.size() || !boxes[i].rect().contains(last[i].rect())) last[kept++] = last[i];
    }
    size_ -= last.size() - kept;
    last.resize(kept);
    if (last.empty()) batches_.pop_back();
  }
  size_ += boxes.size();
  batches_.push_back({clock_, std::move(boxes)});
  while (size_ > kMaxBoxes) {
    overflowed_at_ = batches_.front().at;
    drop_oldest();
  }
}

void HeldBoxes::drop_oldest() {
  size_ -= batches_.front().boxes.size();
  batches_.pop_front();
}

void HeldBoxes::append_to(std::vector<Box>& boxes) const {
  boxes.reserve(boxes.size() + size_);
  for (const Batch& batch : batches_)
    boxes.insert(boxes.end(), batch.boxes.begin(), batch.boxes.end());
}

}  // namespace cudaops
