// Sharing a job between threads.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/backend.h"

namespace cudaops {

/// Calls body(begin, end) on ranges that together cover [0, count), in parallel if there is enough
/// to do. `cost` is the pixels or samples in the whole job.
template <typename Body>
void for_each_band(const Context& context, int count, std::int64_t cost, const Body& body) {
  // Waking a thread takes about as long as this many pixels.
  constexpr std::int64_t kLeastCostOfBand = 1 << 17;
  const int threads = context.workers != nullptr ? context.workers->threads() : 1;
  const auto bands = std::min<std::int64_t>({threads, count, cost / kLeastCostOfBand});
  if (bands <= 1) return body(0, count);

  const auto band = [&](std::int64_t index) {
    body(static_cast<int>(index * count / bands), static_cast<int>((index + 1) * count / bands));
  };
  context.workers->run(
      static_cast<int>(bands),
      [](const void* data, int index) { (*static_cast<decltype(&band)>(data))(index); }, &band);
}

inline std::int64_t pixels_in(const Rect& area) {
  return std::int64_t{area.width()} * area.height();
}

}  // namespace cudaops
