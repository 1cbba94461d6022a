#include "memory/pinned.h"

#include <map>
#include <mutex>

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

Block allocate_pinned(GstCudaContext* context, std::size_t bytes) {
  if (bytes > G_MAXUINT) check({"cuMemAllocHost", "GStreamer passes on no size above 4 GiB"});
  const CurrentContext current(context);
  void* address = nullptr;
  check("cuMemAllocHost", CuMemAllocHost(&address, static_cast<unsigned>(bytes)));
  auto* begin = static_cast<std::uint8_t*>(address);
  const std::scoped_lock lock(pinned_ranges().mutex);
  pinned_ranges().begin_by_end[begin + bytes] = begin;
  return own(context, begin, [bytes](std::uint8_t* owned) {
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

PinnedAllocator::PinnedAllocator(GstCudaContext* context)
    : allocator_(make_allocator([context = std::shared_ptr<GstCudaContext>(share_object(context)),
                                 failure = failure_](std::size_t bytes) {
        try {
          return allocate_pinned(context.get(), bytes);
        } catch (const Error&) {
          failure->update([](std::exception_ptr& error) { error = std::current_exception(); });
          return allocate_on_host(bytes);
        }
      })) {}

void PinnedAllocator::check() {
  std::exception_ptr failure;
  failure_->update([&](std::exception_ptr& error) { failure.swap(error); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cudaops
