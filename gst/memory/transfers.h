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
            int rows, CUstream stream);

 private:
  void upload(const Plane& to, const Plane& from, std::size_t row_bytes, int rows, CUstream stream);
  void download(const Plane& to, const Plane& from, std::size_t row_bytes, int rows,
                CUstream stream);
  template <typename Move>
  void in_pieces(std::size_t row_bytes, int rows, Move move);

  bool has_bounce_buffer();

  const PinnedMemory& pinned_;
  Workers& workers_;
  std::optional<Block> bounce_;  ///< Asked for once; null if there was none.
  int next_half_ = 0;
};

}  // namespace cudaops
