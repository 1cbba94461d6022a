#include "memory/transfers.h"

namespace cudaops {
namespace {

constexpr std::size_t kHalfBytes = 8 << 20;
constexpr std::size_t kLeastBouncedBytes = 256 << 10;

void queue_copy(Direction direction, const Plane& to, const Plane& from, std::size_t row_bytes,
                int rows, CUstream stream) {
  CUDA_MEMCPY2D copy{};
  // The driver reads the address that suits each side's memory type.
  copy.srcMemoryType =
      direction == Direction::kToDevice ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.srcHost = from.data;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from.data);
  copy.srcPitch = from.stride;
  copy.dstMemoryType = direction == Direction::kToHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.dstHost = to.data;
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to.data);
  copy.dstPitch = to.stride;
  copy.WidthInBytes = row_bytes;
  copy.Height = rows;
  check("cuMemcpy2DAsync", CuMemcpy2DAsync(&copy, stream));
}

void wait_for(CUstream stream) { check("cuStreamSynchronize", CuStreamSynchronize(stream)); }

bool goes_directly(const Plane& host, std::size_t row_bytes, int rows) {
  return row_bytes * rows < kLeastBouncedBytes || row_bytes > kHalfBytes || is_pinned(host.data);
}

Plane from_row(const Plane& plane, int row) { return {plane.row(row), plane.stride}; }

}  // namespace

bool Transfers::has_bounce_buffer() {
  if (!bounce_) bounce_ = pinned_.allocate(2 * kHalfBytes);
  return *bounce_ != nullptr;
}

/// Calls move(bounce, first_row, rows) for each piece, with the two halves of the buffer in turn.
template <typename Move>
void Transfers::in_pieces(std::size_t row_bytes, int rows, Move move) {
  const auto rows_in_piece = static_cast<int>(kHalfBytes / row_bytes);
  for (int first = 0; first < rows; first += rows_in_piece) {
    const Plane half{bounce_->get() + next_half_ * kHalfBytes,
                     static_cast<std::ptrdiff_t>(row_bytes)};
    next_half_ ^= 1;
    move(half, first, std::min(rows_in_piece, rows - first));
  }
}

void Transfers::upload(const Plane& to, const Plane& from, std::size_t row_bytes, int rows,
                       CUstream stream) {
  in_pieces(row_bytes, rows, [&](const Plane& half, int first, int count) {
    copy_on_host(workers_, half, from_row(from, first), row_bytes, count);
    // With one piece in flight at most, the other half is always free to fill.
    wait_for(stream);
    queue_copy(Direction::kToDevice, from_row(to, first), half, row_bytes, count, stream);
  });
}

void Transfers::download(const Plane& to, const Plane& from, std::size_t row_bytes, int rows,
                         CUstream stream) {
  Plane arrived;
  int arrived_first = 0;
  const auto deliver_up_to = [&](int end) {
    copy_on_host(workers_, from_row(to, arrived_first), arrived, row_bytes, end - arrived_first);
  };
  in_pieces(row_bytes, rows, [&](const Plane& half, int first, int count) {
    queue_copy(Direction::kToHost, half, from_row(from, first), row_bytes, count, stream);
    deliver_up_to(first);
    wait_for(stream);
    arrived = half;
    arrived_first = first;
  });
  deliver_up_to(rows);
}

void Transfers::copy(Direction direction, const Plane& to, const Plane& from, std::size_t row_bytes,
                     int rows, CUstream stream) {
  if (direction == Direction::kWithinHost) return copy_on_host(workers_, to, from, row_bytes, rows);
  const bool up = direction == Direction::kToDevice;
  if (direction == Direction::kWithinDevice || goes_directly(up ? from : to, row_bytes, rows) ||
      !has_bounce_buffer()) {
    return queue_copy(direction, to, from, row_bytes, rows, stream);
  }
  up ? upload(to, from, row_bytes, rows, stream) : download(to, from, row_bytes, rows, stream);
}

}  // namespace cudaops
