#include "memory/pinned.h"

#include <map>
#include <utility>

#include "memory/allocator.h"
#include "support/error.h"

namespace cudaops {
namespace {

using Ranges = std::map<const void*, const void*, std::less<>>;

/// GStreamer's CUDA library has no call that says whether memory is pinned, so it is listed here:
/// the beginning of each range, by its end. Never destroyed, as buffers may outlive static
/// destructors.
Guarded<Ranges>& pinned_ranges() {
  static auto& ranges = *new Guarded<Ranges>;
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
  pinned_ranges().update([&](Ranges& ranges) { ranges[begin + bytes] = begin; });
  return own(context.get(), begin, [bytes](std::uint8_t* owned) {
    pinned_ranges().update([&](Ranges& ranges) { ranges.erase(owned + bytes); });
    CuMemFreeHost(owned);
  });
}

bool is_pinned(const void* address) {
  return pinned_ranges().update([&](const Ranges& ranges) {
    const auto range = ranges.upper_bound(address);
    return range != ranges.end() && range->second <= address;
  });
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
  const auto failure =
      shared_->failure.update([](auto& error) { return std::exchange(error, {}); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cudaops
