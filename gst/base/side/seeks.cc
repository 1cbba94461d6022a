#include "base/side/seeks.h"

#include <algorithm>
#include <utility>

namespace cudaops {

void Seeks::expect(std::uint32_t seqnum, bool flushes) {
  // Upstream may accept seeks and never answer them.
  constexpr std::size_t kMostRemembered = 16;
  cancel(seqnum);
  if (sent_.size() == kMostRemembered) sent_.erase(sent_.begin());
  sent_.push_back({seqnum, flushes});
}

void Seeks::cancel(std::uint32_t seqnum) {
  std::erase_if(sent_, [&](const Seek& seek) { return seek.seqnum == seqnum; });
}

void Seeks::note_flush(std::uint32_t seqnum) {
  if (const auto seek = take(seqnum, true)) flushed_ = seek;
}

std::optional<std::uint32_t> Seeks::land(std::uint32_t seqnum) {
  return flushed_ ? std::exchange(flushed_, std::nullopt) : take(seqnum, false);
}

/// Not every element numbers its events after the seek; the newest seek then stands for them all.
std::optional<std::uint32_t> Seeks::take(std::uint32_t seqnum, bool flushes) {
  auto seek = std::ranges::find(sent_.rbegin(), sent_.rend(), seqnum, &Seek::seqnum);
  if (seek == sent_.rend()) {
    seek = std::ranges::find(sent_.rbegin(), sent_.rend(), flushes, &Seek::flushes);
  }
  if (seek == sent_.rend() || seek->flushes != flushes) return std::nullopt;
  const std::uint32_t taken = seek->seqnum;
  sent_.erase(sent_.begin(), seek.base());
  return taken;
}

}  // namespace cudaops
