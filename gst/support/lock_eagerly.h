// For a mutex that is held for less time than a thread takes to sleep and be woken.
#pragma once

#include <chrono>
#include <mutex>

namespace cudaops {

/// Spins for a moment before it sleeps.
inline std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kLongestSpin{4};
  if (mutex.try_lock()) return {mutex, std::adopt_lock};
  for (const auto deadline = Clock::now() + kLongestSpin; Clock::now() < deadline;) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
  }
  return std::unique_lock(mutex);
}

}  // namespace cudaops
