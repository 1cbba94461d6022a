#include "base/painter/painter.h"

#include <utility>

#include "support/error.h"

namespace cudaops {
namespace {

/// One thread may feed several pads. It must not stay blocked on one while the main stream waits
/// for another, so all are told the moment before any is waited for.
class Wanted {
 public:
  Wanted(const std::vector<ObjectRef<GstPad>>& pads, const Moment& moment) : pads_(pads) {
    for (const auto& pad : pads_) input_of(pad.get()).set_wanted(moment);
  }
  Wanted(const Wanted&) = delete;
  Wanted& operator=(const Wanted&) = delete;
  ~Wanted() {
    for (const auto& pad : pads_) input_of(pad.get()).set_wanted(std::nullopt);
  }

 private:
  const std::vector<ObjectRef<GstPad>>& pads_;
};

}  // namespace

void Painter::start() {
  moment_ = {};
  warned_of_drop_ = false;
  seeks_.update([](Seeks& seeks) { seeks = {}; });
  pads_.update_main_state([](MainState& main) { main = {}; });
  // Now, so that side pads that negotiate before the main one can be offered pinned memory.
  choose_engine(true);
}

void Painter::configure(GstCaps* caps) {
  const VideoStream video = parse_video_caps(caps, "sink");
  state_.emplace();
  state_->video = video;
}

void Painter::expect_seek(GstEvent* seek) {
  GstSeekFlags flags{};
  gst_event_parse_seek(seek, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
  if ((flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE) != 0) return;
  seeks_.update([&](Seeks& seeks) {
    seeks.expect(gst_event_get_seqnum(seek), (flags & GST_SEEK_FLAG_FLUSH) != 0);
  });
}

void Painter::cancel_seek(guint32 seqnum) {
  seeks_.update([&](Seeks& seeks) { seeks.cancel(seqnum); });
}

void Painter::observe(GstEvent* event) {
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_FLUSH_START:
      return pads_.update_main_state([](MainState& main) {
        main.flushing = true;
        main.ended = false;
      });
    case GST_EVENT_FLUSH_STOP:
      seeks_.update([&](Seeks& seeks) { seeks.note_flush(gst_event_get_seqnum(event)); });
      return pads_.update_main_state([](MainState& main) { main.flushing = main.ended = false; });
    case GST_EVENT_STREAM_START:
      return pads_.update_main_state([](MainState& main) { main.ended = false; });
    case GST_EVENT_EOS:
      return pads_.update_main_state([](MainState& main) { main.ended = true; });
    case GST_EVENT_SEGMENT:
      return follow_seek(event);
    default:
      return;
  }
}

// The side pads are sought from here, once the main stream's new segment says where it has landed.
// As this is the main stream's thread, no frame can meet a layer from before the seek.
void Painter::follow_seek(GstEvent* segment_event) {
  std::optional<guint32> seek;
  seeks_.update([&](Seeks& seeks) { seek = seeks.land(gst_event_get_seqnum(segment_event)); });
  const GstSegment* landed = nullptr;
  gst_event_parse_segment(segment_event, &landed);
  if (!seek || landed->format != GST_FORMAT_TIME) return;
  for (const auto& pad : pads_.all()) input_of(pad.get()).follow_seek(element(), *landed, *seek);
}

void Painter::add_latency(GstQuery* answered_by_main) {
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

Demand Painter::demand_of(GstBuffer* buffer) {
  if (!state_->upstream.known)
    state_->upstream = upstream_latency(GST_BASE_TRANSFORM_SINK_PAD(element()));
  const GstClockTime timestamp = GST_BUFFER_PTS(buffer);
  const RunningSpan span =
      running_span(segment(), timestamp, frame_duration(buffer, state_->video.info));
  if (span.start) {
    // Not the middle: a layer at twice the frame rate changes frames just there, and would judder.
    const Time into_frame = (span.end.value_or(*span.start) - *span.start) * 2 / 5;
    const GstClockTime position =
        gst_segment_to_stream_time(&segment(), GST_FORMAT_TIME, timestamp);
    moment_ = {*span.start + into_frame, (GST_CLOCK_TIME_IS_VALID(position)
                                              ? static_cast<Time>(std::min(position, kLatestTime))
                                              : 0) +
                                             into_frame};
  }
  const GstClockTime latency = settings_.get().latency;
  return {moment_, std::chrono::steady_clock::now(), state_->upstream.live, latency,
          span.start.value_or(moment_.running) +
              static_cast<Time>(std::min(state_->upstream.least, kLatestTime) + latency)};
}

/// Returns false if a required pad has nothing to show.
bool Painter::collect(GstBuffer* buffer, std::vector<Shown>& shown) {
  std::erase_if(state_->pads, [&](const auto& known) { return !pads_.holds(known.first); });
  const std::vector<ObjectRef<GstPad>> pads = pads_.all();
  const GstClockTime position =
      segment().format == GST_FORMAT_TIME
          ? gst_segment_to_stream_time(&segment(), GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
          : GST_CLOCK_TIME_NONE;
  const auto sync_controllers = [&](void* object) {
    if (GST_CLOCK_TIME_IS_VALID(position))
      gst_object_sync_values(GST_OBJECT_CAST(object), position);
  };
  sync_controllers(element());
  if (pads.empty()) return true;

  const Demand demand = demand_of(buffer);
  const Wanted wanted(pads, demand.moment);
  bool complete = true;
  for (const ObjectRef<GstPad>& owned : pads) {
    GstPad* pad = owned.get();
    sync_controllers(pad);
    if (auto frame = input_of(pad).pick(element(), demand)) {
      PadState& state = state_->pads[pad];
      state.pad = share_object(pad);
      shown.push_back({pad, std::move(frame), &state.preparation});
    } else if (input_of(pad).settings().get().required) {
      complete = false;
      if (std::exchange(warned_of_drop_, true)) continue;
      post_warning(element(), text("Dropping frames for which the required pad ", GST_PAD_NAME(pad),
                                   " has nothing to show."));
    }
  }
  return complete;
}

BufferRef Painter::process(BufferRef buffer) {
  const bool has_pixels = !is_empty_gap(buffer.get());
  if (has_pixels) check_frame(buffer.get(), state_->video, "sink");
  std::vector<Shown> shown;
  if (!collect(buffer.get(), shown)) return nullptr;
  if (!has_pixels) return buffer;
  const Rect area = plan(state_->video.shape, shown);
  return area.empty() ? std::move(buffer) : render(std::move(buffer), area);
}

BufferRef Painter::render(BufferRef input, const Rect& area) {
  const VideoStream& video = state_->video;
  const bool in_place = is_writable_in_place(input.get());
  BufferRef output =
      in_place ? std::move(input) : state_->pool.acquire_like(input.get(), video, engine());

  Job job(engine(), output.get());
  const MappedImage dst =
      job.map(output.get(), video, in_place ? GST_MAP_READWRITE : GST_MAP_WRITE);
  const Image src = in_place ? dst.image : job.map(input.get(), video, GST_MAP_READ).image;
  if (dst.reachable) {
    paint(job, {src, dst.image.planes});
  } else {
    // Only what changes crosses the bus.
    if (!in_place && src.snap(area) != src.bounds()) {
      copy_area(engine(), Direction::kWithinHost, dst.image, src, src.bounds());
    }
    const Image staged = job.upload(src, area, state_->staging);
    paint(job, {staged, staged.planes});
    job.download(staged, area, dst.image);
  }
  job.finish(output.get());
  return output;
}

}  // namespace cudaops
