// Which of the main stream's segments come of a seek. Knows no pads or threads.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace cudaops {

/// A seek may be sent before the last one's segment has arrived, so several can be on their way.
class Seeks {
 public:
  void expect(std::uint32_t seqnum, bool flushes);
  /// Upstream has refused that seek.
  void cancel(std::uint32_t seqnum);
  void note_flush(std::uint32_t seqnum);
  /// A segment has come. Returns the seek that it answers, if any.
  std::optional<std::uint32_t> land(std::uint32_t seqnum);

 private:
  struct Seek {
    std::uint32_t seqnum;
    bool flushes;
  };

  std::optional<std::uint32_t> take(std::uint32_t seqnum, bool flushes);

  std::vector<Seek> sent_;
  std::optional<std::uint32_t> flushed_;
};

}  // namespace cudaops
