#include "base/side/pad_source.h"

#include <utility>

namespace cudaops {
namespace {

/// A live stream that goes on holds up the end only if there are no other clips.
bool clips_are_over(std::span<const Selection> selections) {
  const auto any = [&](Selection::Run run, bool live) {
    return std::ranges::any_of(
        selections, [&](const Selection& one) { return one.run == run && one.is_live == live; });
  };
  using enum Selection::Run;
  return !any(kUnderWay, false) &&
         (any(kOver, false) || (any(kOver, true) && !any(kUnderWay, true)));
}

/// Completes "The required pad P has nothing for the frame at T: ".
const char* explain(Selection::Cause cause, Role role) {
  using enum Selection::Cause;
  switch (cause) {
    case kEnded:
      return role == Role::kReports
                 ? "its stream has ended, with no report within max-last-buffer-repeat of it"
                 : "its stream has ended";
    case kEmpty:
      return "its stream has ended";
    case kNoTimestamps:
      return "frames lack timestamps that tell them apart. Give them a framerate, or set "
             "do-timestamp, at their source";
    case kOutOfSync:
      return "its stream could not follow a seek";
    case kStarved:
      return "it sends none while the main branch holds up their source. If it is only behind, "
             "lengthen that branch's queue";
    case kReleased:
      return "it has been released. Set required=false first to go on without it";
    case kNoFrame:
      break;
  }
  return role == Role::kReports ? "no report is within max-last-buffer-repeat of it"
                                : "no frame lasts until then, by max-last-buffer-repeat";
}

}  // namespace

void PadSource::reset() {
  time_ = {};
  has_ended_early_ = false;
  frames_ = 0;
  first_time_.reset();
  may_have_been_sought_ = warned_of_missing_ = knows_upstream_ = false;
  seeks_.update([](Seeks& seeks) { seeks = {}; });
  pads_.update_main_state([](MainState& main) { main = {}; });
}

void PadSource::expect_seek(GstEvent* seek) {
  GstSeekFlags flags{};
  gst_event_parse_seek(seek, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
  if ((flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE) != 0) return;
  seeks_.update([&](Seeks& seeks) {
    seeks.expect(gst_event_get_seqnum(seek), (flags & GST_SEEK_FLAG_FLUSH) != 0);
  });
}

void PadSource::cancel_seek(guint32 seqnum) {
  seeks_.update([&](Seeks& seeks) { seeks.cancel(seqnum); });
}

void PadSource::observe(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
      return pads_.update_main_state([](MainState& main) {
        main.flushing = true;
        main.ended = false;
      });
    case GST_EVENT_SEGMENT_DONE:
      may_have_been_sought_ = true;
      return;
    case GST_EVENT_FLUSH_STOP:
      has_ended_early_ = false;
      time_.flush();
      gst_event_parse_flush_stop(event, &may_have_been_sought_);
      seeks_.update([&](Seeks& seeks) { seeks.note_flush(gst_event_get_seqnum(event)); });
      return pads_.update_main_state([](MainState& main) { main.flushing = main.ended = false; });
    case GST_EVENT_STREAM_START:
      has_ended_early_ = false;
      return pads_.update_main_state([](MainState& main) { main.ended = false; });
    case GST_EVENT_EOS:
      return pads_.update_main_state([](MainState& main) { main.ended = true; });
    case GST_EVENT_SEGMENT:
      return start_segment(event);
    case GST_EVENT_GAP: {
      GstClockTime timestamp = 0;
      GstClockTime duration = 0;
      gst_event_parse_gap(event, &timestamp, &duration);
      return skip_gap(timestamp, duration);
    }
    default:
      return;
  }
}

// The side pads are sought from here, once the main stream's new segment says where it has landed.
// As this is the main stream's thread, no frame can meet a layer from before the seek.
void PadSource::start_segment(GstEvent* event) {
  const GstSegment* landed = parsed(gst_event_parse_segment, event);
  time_.start_segment(*landed);
  knows_upstream_ = false;
  auto seek = seeks_.update([&](Seeks& seeks) { return seeks.land(gst_event_get_seqnum(event)); });
  // A seek may also reach the source by another sink, such as that of a file's sound.
  if (std::exchange(may_have_been_sought_, false) && !seek && can_seek(filter_.sink_pad())) {
    seek = gst_event_get_seqnum(event);
  }
  if (landed->format != GST_FORMAT_TIME) return;
  const Time earliest = known_time(landed->time).value_or(0);
  if (!first_time_) first_time_ = seek ? 0 : earliest;
  const MainSegment main{origin_of(*landed), earliest, known_time(landed->base).value_or(0),
                         *first_time_, seek};
  for (const auto& pad : pads_.all()) input_of(pad.get()).start_main_segment(main);
}

void PadSource::skip_gap(GstClockTime timestamp, GstClockTime duration) {
  const FrameRequest gap = time_.next_gap(filter_.segment(), timestamp, duration);
  for (const auto& pad : pads_.all()) {
    SideInput& input = input_of(pad.get());
    if (input.role() != Role::kReports) input.begin(gap, std::chrono::steady_clock::now());
  }
}

void PadSource::add_latency(GstQuery* answered_by_main) {
  knows_upstream_ = false;
  gboolean live = parsed(gst_query_parse_latency, answered_by_main);
  Time automatic = 0;
  for (const auto& pad : pads_.all()) {
    SideInput& input = input_of(pad.get());
    input.forget_upstream();
    if (!input.settings().get().sync || !upstream_latency(pad.get()).live) continue;
    if (input.is_required()) automatic = Timeout::kAutomaticLatency;
    // A file can be held up for as long as is needed.
    if (!std::exchange(live, TRUE))
      gst_query_set_latency(answered_by_main, TRUE, 0, GST_CLOCK_TIME_NONE);
  }
  const Time own = known_time(settings_.get().latency).value_or(automatic) + placer_.look_ahead();
  if (live) cudaops::add_latency(answered_by_main, own);
}

Latency PadSource::upstream() {
  // A live stream is slow enough to be asked on each frame, and its latency may change unannounced.
  if (knows_upstream_.exchange(true) && upstream_.known && !upstream_.live) return upstream_;
  const Latency latency = upstream_latency(filter_.sink_pad());
  if (std::exchange(upstream_, latency) != latency) {
    CUDAOPS_DEBUG(element_, "the main stream is ", latency.live ? "live" : "not live",
                  ", with a latency of ", time_text(known_time(latency.least)));
  }
  return latency;
}

void PadSource::begin_frame(const MainFrame& frame) {
  if (has_ended_early_) throw FlowStop{flow_after_end()};
  request_ = time_.next_frame(filter_.segment(), GST_BUFFER_PTS(frame.buffer),
                              frame_duration(frame.buffer, frame.video.info));
  if (request_.position) gst_object_sync_values(GST_OBJECT_CAST(element_), *request_.position);
}

Timeout PadSource::timeout_for(Time start, SteadyTime arrival) {
  return {arrival, start, upstream(), known_time(settings_.get().latency)};
}

Verdict PadSource::select(std::vector<SideFrame>& shown) {
  verdict_ = Verdict::kDraw;
  const Pads pads = pads_.all();
  const char* indispensable = placer_.indispensable_pad();
  ++frames_;
  if (!pads.empty()) timeout_ = timeout_for(request_.start, std::chrono::steady_clock::now());
  request_.is_live = timeout_.upstream.live;
  for (const auto& pad : pads) {
    SideInput& input = input_of(pad.get());
    input.set_indispensable(g_strcmp0(indispensable, GST_PAD_NAME(pad.get())) == 0);
    if (input.role() != Role::kReports) input.begin(request_, timeout_.arrival);
  }

  std::vector<Selection> selections;
  selections.reserve(pads.size());
  for (const auto& pad : pads) {
    if (request_.position) gst_object_sync_values(GST_OBJECT_CAST(pad.get()), *request_.position);
    SideInput& input = input_of(pad.get());
    const Selection& selection = selections.emplace_back(
        input.role() == Role::kReports ? placer_.vouch() : input.select(timeout_));
    CUDAOPS_LOG(element_, "the frame at ", time_text(request_.start), " takes from ",
                GST_PAD_NAME(pad.get()), ": ",
                selection.kind == Selection::Kind::kUse
                    ? "the frame at " + time_text(selection.start)
                    : "nothing");
  }
  if (placer_.ends_with_clips() && filter_.segment().rate > 0 && clips_are_over(selections))
    end_main_stream();

  shown.reserve(pads.size());
  for (std::size_t i = 0; i < pads.size(); ++i) {
    GstPad* pad = pads[i].get();
    SideInput& input = input_of(pad);
    Selection& selection = selections[i];
    Record& record = record_of(pad, indispensable);
    record.is_current = true;
    if (selection.kind == Selection::Kind::kHidden) continue;
    note(record, selection.kind == Selection::Kind::kUse);
    if (selection.frame)
      shown.push_back({pad, std::move(selection.frame), selection.fade, selection.is_moving});
    if (selection.kind == Selection::Kind::kUse) continue;
    input.settings().update([](SideSettings& settings) { ++settings.missed; });
    if (const std::optional<Error> fault = input.take_fault()) {
      hide_faulty(pad, *fault);
    } else if (selection.cause == Selection::Cause::kEmpty) {
      note_empty(pad, record);
    } else if (record.faulty_on) {
      record.faulty_on = frames_;
    }
    if (input.is_required()) go_without(pad, GST_PAD_NAME(pad), selection.cause);
  }
  account_for_absent(indispensable);
  return verdict_;
}

PadSource::Record& PadSource::record_of(GstPad* pad, const char* indispensable) {
  Record& record = records_[GST_PAD_NAME(pad)];
  if (record.pad.get() != pad) {
    const bool takes_over = record.pad && is_missed(record, indispensable);
    record = {share_object(pad), takes_over ? record.state : Record::State::kNotYet};
  }
  return record;
}

bool PadSource::proves_still(GstPad* pad) {
  const Selection selection = input_of(pad).select(timeout_, true);
  return selection.kind == Selection::Kind::kUse && !selection.is_moving;
}

void PadSource::hide_faulty(GstPad* pad, const Error& fault) {
  if (!timeout_.upstream.live || input_of(pad).is_required()) throw fault;
  std::optional<std::uint64_t>& faulty_on = records_[GST_PAD_NAME(pad)].faulty_on;
  if (std::exchange(faulty_on, frames_) == frames_ - 1) return;
  post_warning(element_, fault.what(), " That layer is hidden until it has a good frame.");
}

/// An application, or a camera, may rightly end before it has had anything to show.
void PadSource::note_empty(GstPad* pad, Record& record) {
  SideInput& input = input_of(pad);
  const Branch branch = input.branch();
  const std::string what = text("The stream on pad ", GST_PAD_NAME(pad), " ended without a frame");
  if (input.is_required())
    throw Error(GST_STREAM_ERROR_FAILED, what + ", and the pad is required.");
  if (!timeout_.upstream.live && !branch.is_live() && !branch.is_pushed)
    throw Error(GST_STREAM_ERROR_FAILED, what + ". Its file may be empty or damaged.");
  if (!std::exchange(record.faulty_on, frames_)) post_warning(element_, what + ".");
}

/// Upstream may not answer a refusal with an end of its own, or may not be refused at all.
void PadSource::end_main_stream() {
  CUDAOPS_DEBUG(element_, "ending the stream: every clip has been shown");
  has_ended_early_ = true;
  pads_.update_main_state([](MainState& main) { main.ended = true; });
  GstEvent* end = gst_event_new_eos();
  GstPad* src = filter_.src_pad();
  if (const EventRef segment{gst_pad_get_sticky_event(src, GST_EVENT_SEGMENT, 0)})
    gst_event_set_seqnum(end, gst_event_get_seqnum(segment.get()));
  gst_pad_push_event(src, end);
  throw FlowStop{flow_after_end()};
}

/// A tee that is told to stop on one branch stops them all.
GstFlowReturn PadSource::flow_after_end() const {
  GstPad* sink = filter_.sink_pad();
  const bool is_behind_tee = std::ranges::any_of(pads_feeding(sink), [](const auto& pad) {
    return owner_of_type(pad.get(), "GstTee") != nullptr;
  });
  return is_behind_tee && is_read_elsewhere(sink) ? GST_FLOW_OK : GST_FLOW_EOS;
}

/// Whether frames cannot do without a pad even once it has been released.
bool PadSource::is_missed(const Record& record, const char* indispensable) const {
  return g_strcmp0(indispensable, GST_PAD_NAME(record.pad.get())) == 0 ||
         (placer_.misses_released_pads() && input_of(record.pad.get()).settings().get().required);
}

/// Forgets the pads that have been released, but for those that are missed.
void PadSource::account_for_absent(const char* indispensable) {
  if (placer_.misses_released_pads()) {
    // No frame may have seen them.
    for (const auto& pad : pads_.take_released()) {
      if (!records_.contains(GST_PAD_NAME(pad.get()))) record_of(pad.get(), indispensable);
    }
  }
  std::erase_if(records_, [&](const auto& named) {
    return !named.second.is_current && !is_missed(named.second, indispensable);
  });
  if (indispensable != nullptr && !records_.contains(indispensable)) {
    if (frames_ == 1) {
      throw Error(GST_CORE_ERROR_PAD, "require-", indispensable, " is set, and there is no ",
                  indispensable, " pad. Link one, as in \"... ! ",
                  take_string(gst_element_get_name(element_)), ".", indispensable, "\".");
    }
    go_without(nullptr, indispensable, Selection::Cause::kReleased);
  }
  for (auto& [name, record] : records_) {
    if (std::exchange(record.is_current, false)) continue;
    note(record, false);
    go_without(record.pad.get(), name.c_str(), Selection::Cause::kReleased);
  }
}

void PadSource::note(Record& record, bool has_frame) {
  using enum Record::State;
  // Time for a live layer to start, after which it is lost though it has never shown.
  constexpr Time kStartUp = 1'000'000'000;
  const Record::State before = record.state;
  if (before == kNotYet && !has_frame) {
    if (!timeout_.upstream.live && !input_of(record.pad.get()).branch().is_live()) return;
    if (!record.missing_since) record.missing_since = request_.start;
    if (request_.start - *record.missing_since < kStartUp) return;
  }
  record.state = has_frame ? kShowing : kLost;
  if (before == record.state || (before == kNotYet && has_frame)) return;
  GstStructure* news = gst_structure_new(
      has_frame ? "layer-restored" : "layer-lost",  //
      "pad", G_TYPE_STRING, GST_PAD_NAME(record.pad.get()), "running-time", G_TYPE_UINT64,
      static_cast<guint64>(std::max<Time>(request_.start, 0)), nullptr);
  CUDAOPS_DEBUG(element_, take_string(gst_structure_to_string(news)));
  gst_element_post_message(element_, gst_message_new_element(GST_OBJECT_CAST(element_), news));
}

/// `pad` is null if there has never been one.
void PadSource::go_without(GstPad* pad, const char* name, Selection::Cause cause) {
  const OnMissing how =
      pad != nullptr ? input_of(pad).settings().get().on_missing : OnMissing::kAuto;
  const bool drops = how != OnMissing::kBlack;
  verdict_ = std::max(verdict_, drops ? Verdict::kDrop : Verdict::kBlack);
  if (request_.is_outside_segment) return;
  const bool main_is_live = upstream().live;
  if (drops && cause == Selection::Cause::kEnded && main_is_live) {
    throw Error(GST_STREAM_ERROR_FAILED, "The stream on the required pad ", name,
                " has ended, so every frame would be dropped from now on. Set ", name,
                "::on-missing=black to carry on.");
  }
  const bool is_live = main_is_live || (pad != nullptr && input_of(pad).branch().is_live());
  const char* why = explain(cause, pad != nullptr ? input_of(pad).role() : Role::kMask);
  if (how == OnMissing::kAuto && !is_live) {
    throw Error(GST_STREAM_ERROR_FAILED, "The required pad ", name,
                " has nothing for the frame at ", time_text(request_.stream_start()), ": ", why,
                ". Set ", name, "::on-missing=black or drop to withhold such frames and carry on.");
  }
  if (std::exchange(warned_of_missing_, true)) return;
  post_warning(element_, drops ? "Dropping" : "Blacking out", " frames for which the required pad ",
               name, " has nothing: ", why, ".",
               is_live ? " If its frames only come late, raise latency." : "");
}

}  // namespace cudaops
