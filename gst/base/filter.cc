#include "base/filter.h"

#include "memory/job.h"
#include "memory/pools.h"
#include "support/pad_graph.h"

namespace cudaops {

ObjectRef<GstAllocator> Filter::host_allocator() {
  const std::scoped_lock lock(device_mutex_);
  return device_ ? device_->host_allocator() : nullptr;
}

void Filter::handle_start() {
  try {
    if (settings_.get().backend == BackendChoice::kCuda) choose_device(true);
    start();
  } catch (...) {
    // GstBaseTransform does not stop an element that has failed to start.
    handle_stop();
    throw;
  }
}

void Filter::handle_stop() {
  // Whatever comes of this, the rest must be let go of.
  if (caps_) error_boundary_.run(element(), [&] { conclude(); });
  unconfigure();
  stop();
  caps_.reset();
  output_caps_.reset();
  set_device(nullptr);
}

void Filter::handle_caps(GstCaps* caps, GstCaps* output_caps) {
  CUDAOPS_DEBUG(element(), "caps: ", take_string(gst_caps_to_string(caps)));
  caps_.reset();
  output_caps_.reset(gst_caps_ref(output_caps));
  reader_may_have_changed_ = true;
  unconfigure();
  choose_device(gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw"));
  configure(caps);
  caps_.reset(gst_caps_ref(caps));
}

BufferRef Filter::handle_buffer(BufferRef buffer) {
  if (!caps_) throw FlowStop{GST_FLOW_NOT_NEGOTIATED};
  const FilterSettings settings = settings_.get();
  team_.set_threads(settings.threads);
  if (!device_->works_on_host() && gpu_context_.adopt(buffer.get(), settings.device_id)) {
    const CapsRef caps = std::move(caps_);
    conclude();
    unconfigure();
    set_device(nullptr);
    handle_caps(caps.get(), output_caps_.get());
  }
  if (reader_may_have_changed_.exchange(false)) {
    has_unsynced_consumer_.reset();
    reader_needs_default_layout_.reset();
  }
  return process(std::move(buffer));
}

void Filter::drain() {
  if (device_) Job(*device_, nullptr).wait();
}

void Filter::release_inputs() {
  const std::scoped_lock lock(device_mutex_);
  if (device_) device_->release_inputs();
}

bool Filter::reader_needs_default_layout() {
  if (!reader_needs_default_layout_) {
    reader_needs_default_layout_ =
        !has_cuda_feature(output_caps()) && !reader_takes_video_meta(src_pad(), output_caps());
  }
  return *reader_needs_default_layout_;
}

bool Filter::has_unsynced_consumer() {
  if (has_unsynced_consumer_) return *has_unsynced_consumer_;
  // It copies some frames on a stream of its own, and syncs only the copy.
  has_unsynced_consumer_ = std::ranges::any_of(pads_fed_by(src_pad()), [](const auto& pad) {
    return owner_of_type(pad.get(), "GstCudaIpcSink") != nullptr;
  });
  if (*has_unsynced_consumer_) {
    CUDAOPS_DEBUG(element(), "waiting for each frame's kernels: cudaipcsink would not");
  }
  return *has_unsynced_consumer_;
}

void Filter::choose_device(bool video) {
  const FilterSettings settings = settings_.get();
  const bool demands_gpu = settings.backend == BackendChoice::kCuda;
  if (device_ && (demands_gpu || video == device_is_for_video_)) return;
  const bool wants_gpu = demands_gpu || (settings.backend == BackendChoice::kAuto && video);
  std::unique_ptr<DeviceContext> device = wants_gpu ? open_gpu(settings) : nullptr;
  if (device) {
    CUDAOPS_DEBUG(element(),
                  "back end cuda: ", demands_gpu ? "it was asked for" : "a GPU is usable");
  } else if (!wants_gpu) {
    CUDAOPS_DEBUG(
        element(), "back end cpu: ",
        settings.backend == BackendChoice::kCpu ? "it was asked for" : "the stream is audio");
  }
  set_device(device ? std::move(device) : std::make_unique<DeviceContext>(element(), team_));
  device_is_for_video_ = video;
  if (!is_debugging(element(), GST_LEVEL_TRACE)) return;
  for (const std::string_view variant : device_->backend().variants())
    CUDAOPS_TELL(GST_LEVEL_TRACE, element(), device_->name(), " kernels: ", variant);
}

std::unique_ptr<DeviceContext> Filter::open_gpu(const FilterSettings& settings) {
  try {
    return gpu_context_.open(settings.device_id, team_);
  } catch (const NoGpu& why) {
    if (settings.backend == BackendChoice::kCuda) {
      throw Error(GST_RESOURCE_ERROR_NOT_FOUND, "backend=cuda needs a GPU, but ", why.what(), ".");
    }
    CUDAOPS_DEBUG(element(), "back end cpu: ", why.what());
    if (!why.is_absent) post_warning(element(), "Running on the CPU: ", why.what(), ".");
    return nullptr;
  }
}

void Filter::set_device(std::unique_ptr<DeviceContext> device) {
  release_device();
  BackendChoice active = BackendChoice::kAuto;
  if (device) active = device->works_on_host() ? BackendChoice::kCpu : BackendChoice::kCuda;
  {
    const std::scoped_lock lock(device_mutex_);
    device_.swap(device);
  }
  if (settings_.get().active_backend == active) return;
  settings_.update([&](FilterSettings& settings) { settings.active_backend = active; });
  g_object_notify(G_OBJECT(element()), "active-backend");
}

}  // namespace cudaops
