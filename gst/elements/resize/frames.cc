// What a Converter makes of each frame.
#include "elements/resize/converter.h"
#include "elements/resize/output_caps.h"

namespace cudaops::resize {
namespace {

/// Of a frame that is larger than its caps say, for the sake of a crop meta.
VideoStream with_size(VideoStream stream, const FrameShape& stored) {
  stream.info.width = stream.shape.width = stored.width;
  stream.info.height = stream.shape.height = stored.height;
  return stream;
}

/// With no timestamp, only an end: its length.
RunningSpan time_of(GstBuffer* frame, const GstSegment& segment, const GstVideoInfo& info) {
  const GstClockTime duration = frame_duration(frame, info);
  const RunningSpan span = running_span(segment, GST_BUFFER_PTS(frame), duration);
  return span.start ? span : RunningSpan{std::nullopt, running_length(segment, duration)};
}

/// Gives a frame's first or second field its half of the time. Captions must be sent only once.
void halve(GstBuffer* field, bool is_second, GstClockTime duration) {
  const bool is_known = GST_CLOCK_TIME_IS_VALID(duration);
  if (is_known) GST_BUFFER_DURATION(field) = is_second ? duration - duration / 2 : duration / 2;
  GST_BUFFER_DTS(field) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET(field) = GST_BUFFER_OFFSET_END(field) = GST_BUFFER_OFFSET_NONE;
  if (!is_second) return;
  GST_BUFFER_PTS(field) = is_known && GST_BUFFER_PTS_IS_VALID(field)
                              ? GST_BUFFER_PTS(field) + duration / 2
                              : GST_CLOCK_TIME_NONE;
  remove_metas(field,
               [](GstMeta* meta) { return meta->info->api == GST_VIDEO_CAPTION_META_API_TYPE; });
}

}  // namespace

ResizeStep Converter::step_for(const Request& request, bool interlaced) const {
  const VideoStream& to = state_->to;
  const FrameShape made = frame_shape_of(to, request.remaining);
  if (interlaced && (request.cutout.orientation.transposes || request.cutout.orientation.flips_y)) {
    throw Error(GST_STREAM_ERROR_FORMAT,
                "Interlaced frames cannot be turned and stay interlaced. Let them be "
                "deinterlaced, or set video-direction=identity.");
  }
  Layout layout = fit_into(request.cutout, {made.width, made.height}, made.pixel_aspect,
                           unit_of(to.shape.format, interlaced), request.settings.policy);
  // The top field must stay the top one.
  if (interlaced && layout.crop.top % 2 != 0) layout.crop = layout.crop.moved(0, -1);
  return {element(), request.stored, made, layout.crop, request.cutout.orientation, layout.place};
}

MemoryKind Converter::memory_for(GstBuffer* input) {
  MemoryKind memory = memory_kind_of(input, state_->to);
  if (state_->to_cuda && !state_->from_cuda) {
    memory.cuda_context = device().cuda_context();
    if (memory.cuda_context == nullptr) {
      throw Error(GST_CORE_ERROR_NEGOTIATION,
                  "Downstream takes only CUDA memory, and the back end is the CPU.");
    }
  }
  if (memory.cuda_context != nullptr && !state_->to_cuda &&
      (state_->from_cuda || reader_needs_default_layout()))
    memory.cuda_context = nullptr;
  return memory;
}

bool Converter::keeps_samples(const Request& request, const ResizeStep& step) {
  if (!request.settings.auto_exposure) on_device_->exposure.forget();
  return state_->same_codes && !request.settings.exposes() && !step.moves_pixels();
}

/// A frame that waits for the next is not dropped.
GstFlowReturn Converter::generate_output(GstBuffer** output) {
  if (queued_buffer() == nullptr) *output = second_field_.release();
  const GstFlowReturn flow = Filter::generate_output(output);
  return flow == GST_BASE_TRANSFORM_FLOW_DROPPED ? GST_FLOW_OK : flow;
}

BufferRef Converter::process(BufferRef buffer) {
  if (is_empty_gap(buffer.get())) {
    push_waiting();
    return buffer;
  }
  const VideoStream stream = with_size(state_->from, request_.stored);
  check_frame(buffer.get(), stream, "sink");
  state_->writer.set_must_complete(has_unsynced_consumer());
  const Cutout& cutout = request_.cutout;
  if (cutout.crop != stream.shape.bounds() ||
      (cutout.orientation.rotates() && request_.settings.direction != GST_VIDEO_ORIENTATION_AUTO))
    set_has_unstated_geometry(element(), true);
  const bool deinterlaces =
      shape_of(buffer.get(), stream).interlaced && !state_->to.shape.interlaced;
  Deinterlacer& deinterlacer = on_device_->deinterlacer;
  if (!deinterlaces || GST_BUFFER_IS_DISCONT(buffer.get()) ||
      !deinterlacer.has_size_of(stream.shape)) {
    push_waiting();
    deinterlacer.forget();
  }
  if (!deinterlaces) return convert(std::move(buffer), stream);

  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer.get());
  const bool is_top_first =
      GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_VIDEO_BUFFER_FLAG_TFF) ||
      (meta != nullptr && (meta->flags & GST_VIDEO_FRAME_FLAG_TFF) != 0) ||
      GST_VIDEO_INFO_FIELD_ORDER(&stream.info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  const MemoryKind memory = memory_for(buffer.get());
  Waiting newest{BufferRef(gst_buffer_new()), request_, memory, share_object(memory.cuda_context),
                 is_top_first};
  copy_metadata(newest.metadata.get(), buffer.get());
  BufferRef output;
  if (auto frame = std::exchange(waiting_, std::nullopt)) {
    output = deinterlace(std::move(*frame), buffer.get(), stream);
  } else {
    Job job(device(), nullptr);
    deinterlacer.add(job, buffer.get(), stream);
    job.wait();
  }
  // Only now, as after an error its pixels may be missing.
  waiting_ = std::move(newest);
  return output;
}

BufferRef Converter::convert(BufferRef input, const VideoStream& stream) {
  FrameWriter& writer = state_->writer;
  const ResizeStep step = step_for(request_, shape_of(input.get(), stream).interlaced);
  if (!keeps_samples(request_, step)) {
    const auto fill = [&](Job& job, const Image& dst) {
      render(job, writer.read(job, input.get(), stream), dst, request_, step, input.get());
    };
    return describe(writer.make(input.get(), state_->to, memory_for(input.get()), fill), step,
                    true);
  }
  const bool is_readable = !has_offered_video_meta_ ||
                           has_default_layout(input.get(), stream.info) ||
                           !reader_needs_default_layout();
  if (is_readable && state_->from_cuda == state_->to_cuda)
    return describe(std::move(input), step, false);
  return describe(writer.copy(input.get(), stream, memory_for(input.get())), step, true);
}

BufferRef Converter::deinterlace(Waiting frame, GstBuffer* next, const VideoStream& stream) {
  Deinterlacer& deinterlacer = on_device_->deinterlacer;
  GstBuffer* metadata = frame.metadata.get();
  const bool has_one = GST_BUFFER_FLAG_IS_SET(metadata, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  GST_BUFFER_FLAG_UNSET(metadata, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF |
                                      GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  const bool gives_both = frame.request.settings.fields == Fields::kAll && !has_one;
  const bool is_reversed = segment().rate < 0;
  GstClockTime duration = frame_duration(metadata, stream.info);
  if (!GST_CLOCK_TIME_IS_VALID(duration) && next != nullptr && GST_BUFFER_PTS_IS_VALID(next) &&
      GST_BUFFER_PTS(next) > GST_BUFFER_PTS(metadata))
    duration = GST_BUFFER_PTS(next) - GST_BUFFER_PTS(metadata);
  const ResizeStep step = step_for(frame.request, false);

  const auto make = [&](bool is_second, GstBuffer* to_add) {
    const BufferRef like(gives_both ? gst_buffer_copy(metadata) : gst_buffer_ref(metadata));
    if (gives_both) halve(like.get(), is_second, duration);
    GST_BUFFER_FLAG_UNSET(metadata, gives_both ? GST_BUFFER_FLAG_DISCONT : 0);
    const auto fill = [&](Job& job, const Image& dst) {
      if (to_add != nullptr) deinterlacer.add(job, to_add, stream);
      const bool is_all = keeps_samples(frame.request, step);
      const Image made = is_all ? dst : deinterlacer.intermediate(device());
      deinterlacer.make(job, made, next != nullptr, frame.is_top_first != is_second,
                        is_second == is_reversed, has_one);
      if (!is_all) render(job, made, dst, frame.request, step, like.get());
    };
    return describe(state_->writer.make(like.get(), state_->to, frame.memory, fill), step, true);
  };
  BufferRef first = make(gives_both && is_reversed, next);
  if (gives_both) second_field_ = make(!is_reversed, nullptr);
  return first;
}

void Converter::push_waiting() {
  std::optional<Waiting> frame = std::exchange(waiting_, std::nullopt);
  if (!frame || !state_) return;
  BufferRef output = deinterlace(std::move(*frame), nullptr, state_->from);
  for (; output; output = std::move(second_field_)) {
    const GstFlowReturn flow = gst_pad_push(src_pad(), output.release());
    if (flow == GST_FLOW_OK) continue;
    second_field_.reset();
    throw FlowStop{flow};
  }
}

void Converter::render(Job& job, const Image& src, const Image& dst, const Request& request,
                       const ResizeStep& step, GstBuffer* times) {
  const Settings& settings = request.settings;
  const VideoStream& from = state_->from;
  const ColourSpace& space = state_->to.space;
  auto picture = std::make_shared<Source>();
  picture->image = src;
  picture->crop = step.crop;
  picture->orientation = step.rotation;
  picture->method = settings.method;
  picture->site = state_->from_site;
  const Rect& place = step.place;
  Pass pass{.items = {{std::move(picture), place}}, .resampling = Resampling{state_->to_site}};
  for (const Rect& border : {Rect{0, 0, dst.width, place.top},
                             {0, place.bottom, dst.width, dst.height},
                             {0, 0, place.left, dst.height},
                             {place.right, 0, dst.width, dst.height}}) {
    if (!border.empty())
      pass.items.push_back({solid_source(settings.border, space, settings.white), border});
  }

  Conversion conversion{};
  if (!resizes_ || from.space != space || settings.exposes() || settings.dither) {
    const bool has_peak = settings.source_peak > 0;
    const ColourChange change{from.space, space, settings.white,
                              has_peak ? settings.source_peak : from.pq_peak, has_peak};
    ColourTables& tables = on_device_->tables;
    if (settings.auto_exposure) {
      conversion = tables.conversion(device(), change, kLeastStopsInAll, kExposureSteps);
      conversion.step = on_device_->exposure.adapt(job, src, step.crop, from.space, settings,
                                                   time_of(times, segment(), from.info));
    } else {
      conversion = tables.conversion(device(), change, settings.exposure);
    }
    pass.resampling->conversion = &conversion;
    pass.resampling->dithers = settings.dither;
  }
  on_device_->renderer.render(job, {dst, dst.planes}, pass);
}

/// A detections pad takes a frame that says nothing for one whose meta was lost.
BufferRef Converter::describe(BufferRef output, const ResizeStep& step, bool is_new) {
  if (!resizes_) return output;
  if (is_new)
    remove_metas(output.get(),
                 [](GstMeta* meta) { return meta->info->api == GST_VIDEO_CROP_META_API_TYPE; });
  if (step.moves_pixels()) {
    metas_.move(output.get(), step);
  } else if (feeds_detections()) {
    output.reset(gst_buffer_make_writable(output.release()));
  } else {
    return output;
  }
  add_resize_step(output.get(), step);
  return output;
}

}  // namespace cudaops::resize
