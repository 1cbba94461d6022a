#include "base/side/pad_source.h"

#include <gst/base/gstbasetransform.h>

#include <utility>

#include "base/filter.h"

namespace cudaops {
namespace {

bool resets_time(GstEvent* flush_stop) {
  gboolean resets = FALSE;
  gst_event_parse_flush_stop(flush_stop, &resets);
  return resets != FALSE;
}

/// A live stream that goes on holds up the end only if there are no other clips.
bool clips_are_over(std::span<const Pick> picks) {
  const auto any = [&](Pick::Run run, bool live) {
    return std::ranges::any_of(
        picks, [&](const Pick& pick) { return pick.run == run && pick.is_live == live; });
  };
  using enum Pick::Run;
  return !any(kUnderWay, false) &&
         (any(kOver, false) || (any(kOver, true) && !any(kUnderWay, true)));
}

}  // namespace

void PadSource::reset() {
  time_ = {};
  has_ended_early_ = false;
  may_have_been_sought_ = has_had_frame_ = warned_of_missing_ = knows_upstream_ = false;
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

void PadSource::observe(GstEvent* event, const GstSegment& segment) {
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
      may_have_been_sought_ = resets_time(event);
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
      return skip_gap(segment, timestamp, duration);
    }
    default:
      return;
  }
}

// The side pads are sought from here, once the main stream's new segment says where it has landed.
// As this is the main stream's thread, no frame can meet a layer from before the seek.
void PadSource::start_segment(GstEvent* event) {
  const GstSegment* landed = nullptr;
  gst_event_parse_segment(event, &landed);
  time_.start_segment(*landed);
  survey_again();
  std::optional<guint32> seek;
  seeks_.update([&](Seeks& seeks) { seek = seeks.land(gst_event_get_seqnum(event)); });
  // A seek may also reach the source by another sink, such as that of a file's sound.
  if (std::exchange(may_have_been_sought_, false) && !seek &&
      can_seek(GST_BASE_TRANSFORM_SINK_PAD(element_))) {
    seek = gst_event_get_seqnum(event);
  }
  if (landed->format != GST_FORMAT_TIME) return;
  for (const auto& pad : pads_.all()) input_of(pad.get()).follow_seek(*landed, seek);
}

void PadSource::skip_gap(const GstSegment& segment, GstClockTime timestamp, GstClockTime duration) {
  const Moment end = time_.skip_gap(segment, timestamp, duration);
  for (const auto& pad : pads_.all()) input_of(pad.get()).skip_to(end);
}

void PadSource::survey_again() {
  knows_upstream_ = false;
  for (const auto& pad : pads_.all()) input_of(pad.get()).survey_again();
}

void PadSource::add_latency(GstQuery* answered_by_main) {
  survey_again();
  gboolean live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(answered_by_main, &live, &least, &most);
  for (const auto& pad : pads_.all()) {
    if (live || !input_of(pad.get()).settings().get().sync || !upstream_latency(pad.get()).live)
      continue;
    // A file can be held up for as long as is needed.
    live = TRUE;
    least = 0;
    most = GST_CLOCK_TIME_NONE;
  }
  if (!live) return;
  const GstClockTime own = settings_.get().latency;
  gst_query_set_latency(answered_by_main, TRUE, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
}

Latency PadSource::upstream() {
  // A live stream is slow enough to be asked on each frame, and its latency may change unannounced.
  if (knows_upstream_.exchange(true) && upstream_.known && !upstream_.live) return upstream_;
  const Latency latency = upstream_latency(GST_BASE_TRANSFORM_SINK_PAD(element_));
  if (std::exchange(upstream_, latency) != latency) {
    CUDAOPS_DEBUG(element_, "the main stream is ", latency.live ? "live" : "not live",
                  ", with a latency of ", time_text(known_time(latency.least)));
  }
  return latency;
}

void PadSource::begin_frame(const MainFrame& frame) {
  if (has_ended_early_) throw FlowStop{flow_after_end()};
  demand_ = time_.next_frame(frame.segment, GST_BUFFER_PTS(frame.buffer),
                             frame_duration(frame.buffer, frame.video.info));
  if (demand_.position) gst_object_sync_values(GST_OBJECT_CAST(element_), *demand_.position);
}

void PadSource::add_to(Plan& plan, const MainFrame& frame) {
  const Pads pads = pads_.all();
  if (!pads.empty()) demand_.upstream = upstream();
  demand_.latency = settings_.get().latency;
  for (const auto& pad : pads) input_of(pad.get()).announce(demand_);

  const char* indispensable = placer_.indispensable_pad();
  const auto is_indispensable = [&](GstPad* pad) {
    return g_strcmp0(indispensable, GST_PAD_NAME(pad)) == 0;
  };
  const auto is_required = [&](GstPad* pad) {
    return is_indispensable(pad) || input_of(pad).settings().get().required;
  };
  std::vector<Pick> picks;
  picks.reserve(pads.size());
  for (const auto& pad : pads) {
    if (demand_.position) gst_object_sync_values(GST_OBJECT_CAST(pad.get()), *demand_.position);
    picks.push_back(input_of(pad.get()).pick(element_, demand_, is_required(pad.get())));
  }
  if (placer_.ends_with_clips() && frame.segment.rate > 0 && clips_are_over(picks))
    end_main_stream();

  std::vector<Shown> shown;
  shown.reserve(pads.size());
  for (std::size_t i = 0; i < pads.size(); ++i) {
    GstPad* pad = pads[i].get();
    SideInput& input = input_of(pad);
    Pick& pick = picks[i];
    Record& record = records_[GST_PAD_NAME(pad)];
    if (record.pad.get() != pad) {
      const bool takes_over = record.pad && is_missed(record, indispensable);
      record = {share_object(pad), takes_over ? record.state : Record::State::kNotYet};
    }
    record.is_current = true;
    if (pick.is_hidden) continue;
    note(record, pick.frame != nullptr);
    if (pick.frame) {
      shown.push_back({pad, std::move(pick.frame), pick.fade});
    } else {
      input.settings().update([](SideSettings& settings) { ++settings.missed; });
      if (is_required(pad))
        go_without(GST_PAD_NAME(pad), input.settings().get().on_missing, pick.is_spent, plan);
    }
  }
  account_for_absent(indispensable, plan);
  has_had_frame_ = true;
  if (plan.verdict != Plan::Verdict::kDraw) return placer_.pass_over(shown, frame);
  placer_.place(shown, frame, plan);
}

/// Upstream may not answer a refusal with an end of its own, or may not be refused at all.
void PadSource::end_main_stream() {
  CUDAOPS_DEBUG(element_, "ending the stream: every clip has been shown");
  has_ended_early_ = true;
  pads_.update_main_state([](MainState& main) { main.ended = true; });
  GstEvent* end = gst_event_new_eos();
  GstPad* src = GST_BASE_TRANSFORM_SRC_PAD(element_);
  if (const EventRef segment{gst_pad_get_sticky_event(src, GST_EVENT_SEGMENT, 0)})
    gst_event_set_seqnum(end, gst_event_get_seqnum(segment.get()));
  gst_pad_push_event(src, end);
  throw FlowStop{flow_after_end()};
}

/// A tee that is told to stop on one branch stops them all.
GstFlowReturn PadSource::flow_after_end() const {
  GstPad* sink = GST_BASE_TRANSFORM_SINK_PAD(element_);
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
void PadSource::account_for_absent(const char* indispensable, Plan& plan) {
  std::erase_if(records_, [&](const auto& named) {
    return !named.second.is_current && !is_missed(named.second, indispensable);
  });
  if (indispensable != nullptr && !records_.contains(indispensable)) {
    if (!has_had_frame_) {
      throw Error(GST_CORE_ERROR_PAD,
                  text("require-", indispensable, " is set, and there is no ", indispensable,
                       " pad. Link one, as in \"... ! ",
                       take_string(gst_element_get_name(element_)), ".", indispensable, "\"."));
    }
    go_without(indispensable, OnMissing::kDrop, false, plan);
  }
  for (auto& [name, record] : records_) {
    if (std::exchange(record.is_current, false)) continue;
    note(record, false);
    go_without(name.c_str(), input_of(record.pad.get()).settings().get().on_missing, false, plan);
  }
}

void PadSource::note(Record& record, bool has_frame) {
  using enum Record::State;
  const Record::State before = record.state;
  if (has_frame || before != kNotYet) record.state = has_frame ? kShowing : kLost;
  if (before == kNotYet || before == record.state) return;
  GstStructure* news = gst_structure_new(
      has_frame ? "layer-restored" : "layer-lost",  //
      "pad", G_TYPE_STRING, GST_PAD_NAME(record.pad.get()), "running-time", G_TYPE_UINT64,
      static_cast<guint64>(std::max<Time>(demand_.start, 0)), nullptr);
  CUDAOPS_DEBUG(element_, take_string(gst_structure_to_string(news)));
  gst_element_post_message(element_, gst_message_new_element(GST_OBJECT_CAST(element_), news));
}

void PadSource::go_without(const char* name, OnMissing how, bool for_good, Plan& plan) {
  const bool drops = how == OnMissing::kDrop;
  if (drops && for_good && demand_.upstream.live) {
    throw Error(GST_STREAM_ERROR_FAILED,
                text("The stream on the required pad ", name,
                     " has ended, so every frame would be dropped from now on. Set ", name,
                     "::on-missing=black to carry on."));
  }
  plan.withhold(drops ? Plan::Verdict::kDrop : Plan::Verdict::kBlack);
  if (std::exchange(warned_of_missing_, true)) return;
  post_warning(element_,
               text(drops ? "Dropping" : "Blacking out", " frames for which the required pad ",
                    name, " has nothing to show.",
                    demand_.upstream.live ? " If its frames only come late, raise latency." : ""));
}

}  // namespace cudaops
