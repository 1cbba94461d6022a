#include <deque>
#include <mutex>
#include <utility>

#include "memory/gst_cuda.h"
#include "memory/pinned.h"
#include "memory/transfers.h"

namespace cudaops {
namespace {

#if CUDAOPS_MEMORY_HAS_STREAM
using Stream = std::shared_ptr<GstCudaStream>;

Stream make_stream(GstCudaContext* context) {
  GstCudaStream* stream = gst_cuda_stream_new(context);
  if (stream == nullptr) check({"cuStreamCreate", "the driver refused"});
  return {stream, gst_cuda_stream_unref};
}

CUstream handle_of(const Stream& stream) { return gst_cuda_stream_get_handle(stream.get()); }

/// It is nearly always the `last`.
Stream stream_of(GstCudaMemory* memory, const Stream& last) {
  GstCudaStream* stream = gst_cuda_memory_get_stream(memory);
  if (stream == last.get()) return last;
  return stream != nullptr ? Stream(gst_cuda_stream_ref(stream), gst_cuda_stream_unref) : nullptr;
}
#else
using Stream = std::shared_ptr<CUstream_st>;

Stream make_stream(GstCudaContext* context) {
  const CurrentContext current(context);
  CUstream stream = nullptr;
  // A blocking stream, because GStreamer stages memory on the default one.
  check("cuStreamCreate", CuStreamCreate(&stream, CU_STREAM_DEFAULT));
  return own(context, stream, CuStreamDestroy);
}

CUstream handle_of(const Stream& stream) { return stream.get(); }
Stream stream_of(GstCudaMemory* /*memory*/, const Stream& /*last*/) { return nullptr; }
#endif

class CudaDevice final : public DeviceContext, UploadSources {
 public:
  CudaDevice(GstElement* element, GstCudaContext* context, Workers& workers)
      : DeviceContext(element, workers),
        context_(share_object(context)),
        pinned_(context),
        own_stream_(make_stream(context)),
        transfers_(pinned_, workers) {}

  ~CudaDevice() override {
    if (!detached_ || !gst_cuda_context_push(context_.get())) return;
    CuStreamSynchronize(handle_of(stream_));
    pop_context();
  }

  const Backend& backend() const override { return *cuda_backend(); }
  Context context() override { return {.stream = handle_of(stream_), .sources = this}; }

  GstMapFlags device_map_flag(GstBuffer* buffer) const override {
    return static_cast<GstMapFlags>(own_memory(buffer) != nullptr ? GST_MAP_CUDA : 0);
  }

  Block allocate(std::size_t bytes) override {
    // CuMemAlloc takes a 32-bit size; a pitched allocation has no such limit.
    constexpr std::size_t kRowBytes = 4096;
    CUdeviceptr address = 0;
    std::size_t pitch = 0;
    check("cuMemAllocPitch",
          CuMemAllocPitch(&address, &pitch, kRowBytes, divide_up(bytes, kRowBytes), 16));
    return own(context_.get(), reinterpret_cast<std::uint8_t*>(address),
               [](std::uint8_t* owned) { CuMemFree(reinterpret_cast<CUdeviceptr>(owned)); });
  }

  Block allocate_results(std::size_t bytes) override { return pinned_.allocate(bytes); }

  Block allocate_for_job(std::size_t bytes) override {
    if (job_memory_used_ == job_memory_.size()) job_memory_.emplace_back();
    return {Block(), job_memory_[job_memory_used_++].reserve(*this, bytes)};
  }

  void upload(const Plane& to, const void* from, std::size_t row_bytes, int rows) override {
    auto* kept = const_cast<std::uint8_t*>(keep(from, row_bytes * rows));
    if (kept == nullptr) throw std::bad_alloc();
    copy(Direction::kToDevice, to, {kept, static_cast<std::ptrdiff_t>(row_bytes)}, row_bytes, rows);
  }

  void copy(Direction direction, const Plane& to, const Plane& from, std::size_t row_bytes,
            int rows) override {
    transfers_.copy(direction, to, from, row_bytes, rows, handle_of(stream_));
  }

  void enter(GstBuffer* lead) override {
    pinned_.report(element());
    GstCudaMemory* memory = own_memory(lead);
    Stream stream = memory != nullptr ? stream_of(memory, stream_) : nullptr;
    if (!stream) stream = own_stream_;
    if (stream != stream_ && detached_) {
      // The detached job may still be using the scratch that this one will write.
      const CurrentContext current(context_.get());
      wait();
    }
    stream_ = std::move(stream);
    job_memory_used_ = 0;
    push_context(context_.get());
  }

  void leave() noexcept override { pop_context(); }

  void wait() override {
    const CUresult result = CuStreamSynchronize(handle_of(stream_));
    older_sources_ = sources_ = {};
    detached_ = false;
    const std::scoped_lock lock(inputs_mutex_);
    held_inputs_.clear();
    must_not_detach_ = false;
    check("cuStreamSynchronize", result);
  }

  GstObject* cuda_context() const override { return GST_OBJECT_CAST(context_.get()); }
  ObjectRef<GstAllocator> host_allocator() const override { return pinned_.allocator(); }

#if CUDAOPS_MEMORY_HAS_STREAM
  void follow(GstMemory* mapped) override {
    GstCudaMemory* memory = GST_CUDA_MEMORY_CAST(mapped);
    if (gst_cuda_memory_get_stream(memory) != stream_.get()) gst_cuda_memory_sync(memory);
  }

  // Mapping the output for writing has flagged it, so that readers on other streams wait.
  // A job that holds inputs stays in flight while the next is prepared, which then waits for it.
  bool detach(GstBuffer* output, std::vector<BufferRef>& inputs) override {
    if (gst_cuda_memory_get_stream(own_memory(output)) != stream_.get()) return false;
    const std::scoped_lock lock(inputs_mutex_);
    if (must_not_detach_) return false;
    // With no input to let go of, an event only keeps the host from running far ahead.
    constexpr unsigned kJobsToAnEvent = 4;
    if (detached_ && inputs.empty() && held_inputs_.empty() && ++bare_jobs_ % kJobsToAnEvent != 0)
      return true;
    if (!spare_event_) {
      CUevent event = nullptr;
      check("cuEventCreate", CuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
      spare_event_ = own(context_.get(), event, CuEventDestroy);
    }
    check("cuEventRecord", CuEventRecord(spare_event_.get(), handle_of(stream_)));
    if (detached_) check("cuEventSynchronize", CuEventSynchronize(job_done_.get()));
    std::swap(job_done_, spare_event_);
    held_inputs_ = std::move(inputs);
    older_sources_ = std::exchange(sources_, {});
    detached_ = true;
    return true;
  }

  void release_inputs() override {
    const std::scoped_lock lock(inputs_mutex_);
    must_not_detach_ = true;
    if (held_inputs_.empty()) return;
    const CurrentContext current(context_.get());
    check("cuEventSynchronize", CuEventSynchronize(job_done_.get()));
    held_inputs_.clear();
  }

  void share_stream(GstBufferPool* pool, GstStructure* config) const override {
    if (GST_CUDA_BUFFER_POOL(pool)->context != context_.get()) return;
    gst_buffer_pool_config_set_cuda_stream(config, own_stream_.get());
  }
#endif

 private:
  const std::uint8_t* keep(const void* bytes, std::size_t size) noexcept override {
    try {
      const auto* first = static_cast<const std::uint8_t*>(bytes);
      return sources_.emplace_back(first, first + size).data();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  GstCudaMemory* own_memory(GstBuffer* buffer) const {
    GstCudaMemory* memory = cuda_memory_of(buffer);
    return memory != nullptr && memory->context == context_.get() ? memory : nullptr;
  }

  ObjectRef<GstCudaContext> context_;
  PinnedMemory pinned_;
  Stream own_stream_;
  Stream stream_ = own_stream_;  ///< Of the current job, or the last.
  Transfers transfers_;
  // Copies of host bytes that queued uploads read: since the last event, and before it.
  std::vector<std::vector<std::uint8_t>> sources_;
  std::vector<std::vector<std::uint8_t>> older_sources_;
  std::deque<Scratch> job_memory_;
  std::size_t job_memory_used_ = 0;

  bool detached_ = false;
  unsigned bare_jobs_ = 0;
  std::mutex inputs_mutex_;  ///< Guards the rest, for release_inputs().
  bool must_not_detach_ = false;
  std::vector<BufferRef> held_inputs_;
  std::shared_ptr<CUevent_st> job_done_;
  std::shared_ptr<CUevent_st> spare_event_;
};

}  // namespace

std::unique_ptr<DeviceContext> make_cuda_device(GstElement* element, GstCudaContext* context,
                                                Workers& workers) {
  return std::make_unique<CudaDevice>(element, context, workers);
}

}  // namespace cudaops
