// Which of the main stream's segments come of a seek. Knows no pads or threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace cudaops {

/// A seek may be sent before the last one's segment has arrived, so several can be on their way.
class Seeks {
 public:
  void expect(std::uint32_t seqnum, bool flushes) {
    // Upstream may accept seeks and never answer them.
    constexpr std::size_t kMostRemembered = 16;
    cancel(seqnum);
    if (sent_.size() == kMostRemembered) sent_.erase(sent_.begin());
    sent_.push_back({seqnum, flushes});
  }

  /// Upstream has refused that seek.
  void cancel(std::uint32_t seqnum) {
    std::erase_if(sent_, [&](const Seek& seek) { return seek.seqnum == seqnum; });
  }

  void note_flush(std::uint32_t seqnum) {
    if (const auto seek = take(seqnum, true)) flushed_ = seek;
  }

  /// A segment has come. Returns the seek that it answers, if any.
  std::optional<std::uint32_t> land(std::uint32_t seqnum) {
    return flushed_ ? std::exchange(flushed_, std::nullopt) : take(seqnum, false);
  }

 private:
  struct Seek {
    std::uint32_t seqnum;
    bool flushes;
  };

  /// Not every element numbers its events after the seek; the newest seek then stands for them all.
  std::optional<std::uint32_t> take(std::uint32_t seqnum, bool flushes) {
    auto seek = std::ranges::find(sent_.rbegin(), sent_.rend(), seqnum, &Seek::seqnum);
    if (seek == sent_.rend()) {
      seek = std::ranges::find(sent_.rbegin(), sent_.rend(), flushes, &Seek::flushes);
    }
    if (seek == sent_.rend() || seek->flushes != flushes) return std::nullopt;
    const std::uint32_t taken = seek->seqnum;
    sent_.erase(sent_.begin(), seek.base());
    return taken;
  }

  std::vector<Seek> sent_;
  std::optional<std::uint32_t> flushed_;
};

}  // namespace cudaops
