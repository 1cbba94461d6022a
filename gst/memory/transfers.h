// Copies between the host and the device.
#pragma once

#include "memory/pinned.h"

namespace cudaops {

/// The driver stages ordinary memory on one thread, at a tenth of the bus's speed. Large copies
/// go through a pinned buffer here instead, filled by several threads while the last piece travels.
class Transfers {
 public:
  Transfers(const PinnedMemory& pinned, Workers& workers) : pinned_(pinned), workers_(workers) {}

  /// Complete once the stream has been waited for; `from` must stay as it is until then.
  void copy(Direction direction, const Plane& to, const Plane& from, std::size_t row_bytes,
            int rows, CUstream stream) {
    if (direction == Direction::kWithinHost)
      return copy_on_host(workers_, to, from, row_bytes, rows);
    const bool up = direction == Direction::kToDevice;
    if (direction == Direction::kWithinDevice || !should_bounce(up ? from : to, row_bytes, rows))
      return queue_copy(direction, to, from, row_bytes, rows, stream);

    const auto from_row = [](const Plane& plane, int y) {
      return Plane{plane.row(y), plane.stride};
    };
    const auto rows_in_piece = static_cast<int>(kHalfBytes / row_bytes);
    Plane arrived;
    int delivered = 0;
    const auto deliver_up_to = [&](int end) {
      copy_on_host(workers_, from_row(to, delivered), arrived, row_bytes, end - delivered);
      delivered = end;
    };
    // With one piece in flight at most, the other half of the buffer is always free.
    for (int first = 0; first < rows; first += rows_in_piece, next_half_ ^= 1) {
      const Plane half{bounce_->get() + next_half_ * kHalfBytes,
                       static_cast<std::ptrdiff_t>(row_bytes)};
      const int count = std::min(rows_in_piece, rows - first);
      if (up) {
        copy_on_host(workers_, half, from_row(from, first), row_bytes, count);
        check("cuStreamSynchronize", CuStreamSynchronize(stream));
        queue_copy(direction, from_row(to, first), half, row_bytes, count, stream);
      } else {
        queue_copy(direction, half, from_row(from, first), row_bytes, count, stream);
        deliver_up_to(first);
        check("cuStreamSynchronize", CuStreamSynchronize(stream));
        arrived = half;
      }
    }
    if (!up) deliver_up_to(rows);
  }

 private:
  static constexpr std::size_t kHalfBytes = 8 << 20;
  static constexpr std::size_t kLeastBouncedBytes = 256 << 10;

  static void queue_copy(Direction direction, const Plane& to, const Plane& from,
                         std::size_t row_bytes, int rows, CUstream stream) {
    CUDA_MEMCPY2D copy{};
    // The driver reads the address that suits each side's memory type.
    copy.srcMemoryType =
        direction == Direction::kToDevice ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    copy.srcHost = from.data;
    copy.srcDevice = reinterpret_cast<CUdeviceptr>(from.data);
    copy.srcPitch = from.stride;
    copy.dstMemoryType =
        direction == Direction::kToHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    copy.dstHost = to.data;
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(to.data);
    copy.dstPitch = to.stride;
    copy.WidthInBytes = row_bytes;
    copy.Height = rows;
    check("cuMemcpy2DAsync", CuMemcpy2DAsync(&copy, stream));
  }

  bool should_bounce(const Plane& host, std::size_t row_bytes, int rows) {
    if (row_bytes * rows < kLeastBouncedBytes || row_bytes > kHalfBytes || is_pinned(host.data))
      return false;
    if (!bounce_) bounce_ = pinned_.allocate(2 * kHalfBytes);
    return *bounce_ != nullptr;
  }

  const PinnedMemory& pinned_;
  Workers& workers_;
  std::optional<Block> bounce_;  ///< Asked for once; null if there was none.
  int next_half_ = 0;
};

}  // namespace cudaops
