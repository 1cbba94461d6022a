#include "elements/redact/detection_record.h"

#include "elements/redact/pads.h"

namespace cudaops {
namespace {

/// However short they are.
constexpr std::size_t kMostHeldFrames = 1024;

Time reach_of(const SideSettings& settings) {
  return static_cast<Time>(
      std::min(settings.max_repeat.value_or(kUsualReportDistance), kLatestTime));
}

/// The strips of the frame that lie outside an area.
void add_outside(const Area& seen, std::vector<Area>& into) {
  for (const Area& strip : {Area{0, 0, seen.left, 1},
                            {seen.right, 0, 1, 1},
                            {0, 0, 1, seen.top},
                            {0, seen.bottom, 1, 1}}) {
    if (strip.width() > 0 && strip.height() > 0) into.push_back(strip);
  }
}

}  // namespace

/// The report that ends a frame's look-ahead may come as long after it as two reports can be apart.
Time DetectionRecord::capacity(Time look_ahead, GstPad* pad) {
  if (pad == nullptr) return look_ahead;
  return look_ahead + 2 * std::clamp<Time>(reach_of(input_of(pad).settings().get()),
                                           kUsualReportDistance, GST_SECOND);
}

Tracker::Footage DetectionRecord::footage_of(const HeldFrame& frame) const {
  return {frame_shape_of(*frame.video).aspect(), frame.period, hold()};
}

void DetectionRecord::add_boxes(Tracker& tracker, Time time, const HeldFrame& frame, Point pixel) {
  if (boxes_.size() > kMaxBoxes) {
    overflows_.push_back(time);
    boxes_.clear();
  }
  tracker.set_footage(footage_of(frame));
  tracker.add(time, boxes_, pixel);
}

void DetectionRecord::read_metas(const HeldFrame& frame) {
  if (frame.is_gap) return;
  reader_.set(settings_);
  const Image& shape = frame.video->shape;
  boxes_.clear();
  reader_.read(frame.buffer.get(), shape, {}, boxes_);
  add_boxes(of_metas_, frame.time, frame, {1.0 / shape.width, 1.0 / shape.height});
}

/// It belongs to the nearest of the frames that it was collected for.
void DetectionRecord::add_report(const Timeline::Entry& report, const std::deque<HeldFrame>& frames,
                                 std::size_t window) {
  const auto held =
      std::ranges::subrange(frames.begin(), frames.begin() + static_cast<int>(window));
  const auto distance_of = [&](const HeldFrame& one) {
    return std::pair(std::abs(one.request.epoch - report.epoch),
                     std::abs(one.request.start - report.start.value_or(0)));
  };
  const HeldFrame& frame =
      report.start ? *std::ranges::min_element(held, {}, distance_of) : held.back();
  if (!frame.video || (report.start && frame.request.epoch != report.epoch)) return;
  const Time time =
      frame.time +
      (report.start ? at_speed(*report.start - frame.request.start, 1 / frame.speed) : 0);

  const SourceFrame& seen = *report.frame;
  const Fitting fitting = fitter_.fit(
      pad_, seen, {frame.is_gap ? nullptr : frame.buffer.get(), *frame.video, frame.orientation},
      pad_settings_.fit, pad_settings_.upright.value_or(true));
  const Image& shape = seen.stream->shape;
  const Area pixel = fitting.apply({0, 0, 1.0 / shape.width, 1.0 / shape.height});
  boxes_.clear();
  reader_.read(seen.buffer.get(), shape, fitting, boxes_);
  add_boxes(of_pad_, time, frame, {pixel.width(), pixel.height()});
  const auto doubt = [&](double start, double size) {
    return fitting.is_exact || start <= 0 ? 0 : -size;
  };
  notes_.push_back({time, frame.run,
                    fitting.seen.grown(doubt(fitting.seen.left, pixel.width()),
                                       doubt(fitting.seen.top, pixel.height()))});
}

/// Takes the reports up to the end of the oldest frame's look-ahead. None while more may come, and
/// there is room to wait for them by holding more frames.
std::optional<Selection> DetectionRecord::collect(const std::deque<HeldFrame>& frames,
                                                  bool draining) {
  const HeldFrame& oldest = frames.front();
  const HeldFrame& newest = frames.back();
  SideInput& input = input_of(pad_);
  Timeout timeout = side_pads_.timeout_for(oldest.request.start, oldest.arrival);
  if (!pad_settings_.sync && !timeout.upstream.live) {
    throw Error(GST_LIBRARY_ERROR_SETTINGS,
                "detections::sync is false, and the video is not live, so nothing would tell which "
                "frame a report is of.");
  }
  input.inspect_upstream();
  // A source of its own is sought only once the frames before the seek have left.
  const bool stops_at_jump = !input.branch().is_shared();
  std::size_t window = 1;
  while (window < frames.size() &&
         frames[window].time <= oldest.time + look_ahead_ + kTimeTolerance &&
         !(stops_at_jump && frames[window].run != oldest.run &&
           frames[window].request.epoch == frames[window - 1].request.epoch))
    ++window;
  const HeldFrame& last = frames[window - 1];
  const Time own = Tracker::own_distance(last.period);
  const Time rest =
      std::clamp(oldest.time + look_ahead_ - last.time, own, std::max(last.period / 2, own));

  FrameRequest request = oldest.request;
  request.is_live = timeout.upstream.live;
  for (const HeldFrame& one : frames) {
    if (one.request.start != request.start || one.request.epoch != request.epoch) break;
    request.repeats = std::max(request.repeats, one.request.repeats);
  }
  input.begin(request, newest.arrival);

  constexpr int kSpareFrames = 4;
  const Time room = std::max(capacity(look_ahead_, pad_),
                             request.is_live ? timeout.latency.value_or(0) + look_ahead_ : 0);
  const bool is_full = newest.time - oldest.time >= room + kSpareFrames * newest.period ||
                       frames.size() >= kMostHeldFrames;
  timeout.look_ahead = look_ahead_;
  if (!draining && !is_full)
    timeout.comes_back_at = newest.arrival + std::chrono::nanoseconds(newest.request.length);
  std::vector<Timeline::Entry> reports;
  Selection selection = input.collect(timeout, last.request.start + at_speed(rest, last.speed),
                                      last.request.epoch, reports);
  for (const Timeline::Entry& report : reports) add_report(report, frames, window);
  if (selection.kind == Selection::Kind::kWait) return std::nullopt;
  if (selection.kind == Selection::Kind::kUse && !is_vouched_for(oldest))
    selection.kind = Selection::Kind::kNothing;
  selection.start = oldest.request.start;
  return selection;
}

bool DetectionRecord::is_vouched_for(const HeldFrame& frame) const {
  const Time own = Tracker::own_distance(frame.period);
  const Time reach = reach_of(pad_settings_);
  // One that comes later than the look-ahead would not hide what it saw.
  return std::ranges::any_of(notes_, [&](const Note& note) {
    return note.run == frame.run && frame.time - note.time <= std::max(reach, own) &&
           note.time - frame.time <= std::max(std::min(reach, look_ahead_), own);
  });
}

/// What the detector saw in a frame's own report, or else in those on each side of it.
Area DetectionRecord::seen_around(const HeldFrame& frame) const {
  const Time own = Tracker::own_distance(frame.period);
  Area seen{0, 0, 1, 1};
  for (const Note& note : notes_) {
    const bool is_later = note.time > frame.time + own;
    seen = is_later ? seen.intersection(note.seen) : note.seen;
    if (note.time >= frame.time - own) break;
  }
  return seen;
}

std::optional<DetectionRecord::Findings> DetectionRecord::find(const std::deque<HeldFrame>& frames,
                                                               bool draining, Time look_ahead,
                                                               GstPad* pad) {
  reader_.set(settings_);
  look_ahead_ = look_ahead;
  pad_ = pad;
  const HeldFrame& oldest = frames.front();
  const HeldFrame& newest = frames.back();
  const bool sees_ahead =
      newest.time + newest.period > oldest.time + look_ahead_ + kTimeTolerance ||
      look_ahead_ == 0 || oldest.is_gap || frames.size() >= kMostHeldFrames;
  if (!sees_ahead && !draining) return std::nullopt;
  Findings findings{.time = oldest.time};
  if (pad_ != nullptr) {
    pad_settings_ = input_of(pad).settings().get();
    const std::optional<Selection> vouching = collect(frames, draining);
    if (!vouching && !oldest.is_gap) return std::nullopt;
    findings.vouching = vouching.value_or(Selection());
    if (pad_settings_.upright.value_or(true)) fitter_.check(newest.orientation);
  }
  last_out_ = oldest.time;
  if (oldest.is_gap) return findings;

  const bool has_next = frames.size() > 1;
  const Time reach = reach_of(pad_settings_);
  const Time next = has_next ? frames[1].time : oldest.time + oldest.period;
  Tracker::Frame frame{oldest.time, next, look_ahead_, 0, settings_.margin, 0, draining};
  for (Tracker* tracker : {&of_metas_, &of_pad_}) {
    if (tracker == &of_pad_) {
      frame.reach = reach;
      // Neither an arrival nor a repeated timestamp tells which frame a report is of.
      const bool is_repeated =
          oldest.request.repeats > 0 || (has_next && frames[1].request.repeats > 0);
      frame.doubt = is_repeated || !pad_settings_.sync ? FrameRequest::kMostRepeats : 0;
    }
    tracker->set_footage(footage_of(oldest));
    if (settings_.invert) {
      tracker->cover_surely(frame, findings.areas);
    } else {
      findings.widest = std::max(findings.widest, tracker->cover(frame, findings.areas));
    }
  }
  if (pad_ != nullptr && !settings_.invert) add_outside(seen_around(oldest), findings.areas);

  constexpr Time kLongestReach = 10 * GST_SECOND;
  const Time forgotten =
      oldest.time - std::max(hold(), std::min(reach, kLongestReach)) - oldest.period;
  for (Tracker* tracker : {&of_metas_, &of_pad_}) tracker->forget_before(forgotten);
  while (notes_.size() > 1 && notes_[1].time < oldest.time && notes_[1].run <= oldest.run)
    notes_.pop_front();
  std::erase_if(overflows_, [&](Time time) { return time < oldest.time - hold(); });
  findings.is_too_many = std::ranges::any_of(
      overflows_, [&](Time time) { return time <= oldest.time + look_ahead_ + kTimeTolerance; });
  return findings;
}

void DetectionRecord::flush() {
  const Time time = last_out_.value_or(INT64_MIN / 2) + kTimeTolerance;
  for (Tracker* tracker : {&of_metas_, &of_pad_}) tracker->forget_after(time);
  std::erase_if(overflows_, [&](Time one) { return one > time; });
  notes_.clear();
}

}  // namespace cudaops
