#include "memory/pinned.h"

#include <map>
#include <mutex>
#include <utility>

#include "memory/allocator.h"
#include "support/error.h"

namespace cudaops {
namespace {

/// GStreamer's CUDA library has no call that says whether memory is pinned, so it is listed here.
struct PinnedRanges {
  std::mutex mutex;
  std::map<const void*, const void*, std::less<>> begin_by_end;
};

PinnedRanges& pinned_ranges() {
  // Never destroyed: buffers may outlive static destructors.
  static auto& ranges = *new PinnedRanges;
  return ranges;
}

}  // namespace

Block PinnedMemory::Shared::allocate(std::size_t bytes) {
  const CurrentContext current(context.get());
  void* address = nullptr;
  // GStreamer passes on no size above 4 GiB.
  const CUresult result = bytes > G_MAXUINT
                              ? CUDA_ERROR_OUT_OF_MEMORY
                              : CuMemAllocHost(&address, static_cast<unsigned>(bytes));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    ran_out = true;
    return nullptr;
  }
  check("cuMemAllocHost", result);
  auto* begin = static_cast<std::uint8_t*>(address);
  const std::scoped_lock lock(pinned_ranges().mutex);
  pinned_ranges().begin_by_end[begin + bytes] = begin;
  return own(context.get(), begin, [bytes](std::uint8_t* owned) {
    {
      const std::scoped_lock erasing(pinned_ranges().mutex);
      pinned_ranges().begin_by_end.erase(owned + bytes);
    }
    CuMemFreeHost(owned);
  });
}

bool is_pinned(const void* address) {
  PinnedRanges& ranges = pinned_ranges();
  const std::scoped_lock lock(ranges.mutex);
  const auto range = ranges.begin_by_end.upper_bound(address);
  return range != ranges.begin_by_end.end() && range->second <= address;
}

PinnedMemory::PinnedMemory(GstCudaContext* context)
    : allocator_(make_allocator([shared = shared_](std::size_t bytes) {
        try {
          if (Block pinned = shared->allocate(bytes)) return pinned;
        } catch (const Error&) {
          shared->failure.update(
              [](std::exception_ptr& error) { error = std::current_exception(); });
        }
        return allocate_on_host(bytes);
      })) {
  shared_->context = share_object(context);
}

void PinnedMemory::report(GstElement* element) {
  if (shared_->ran_out && !std::exchange(warned_, true)) {
    post_warning(element,
                 "Out of page-locked host memory; going on with ordinary memory, which the GPU "
                 "copies more slowly.");
  }
  std::exception_ptr failure;
  shared_->failure.update([&](std::exception_ptr& error) { failure.swap(error); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cudaops
