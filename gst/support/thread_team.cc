#include "support/thread_team.h"

#include <algorithm>

namespace cudaops {

ThreadTeam::ThreadTeam() : pool_(g_thread_pool_new(help, nullptr, 1, FALSE, nullptr)) {}

ThreadTeam::~ThreadTeam() { g_thread_pool_free(pool_, TRUE, TRUE); }

void ThreadTeam::set_threads(unsigned threads) {
  // The work is bound by memory, which a few cores saturate.
  static const unsigned automatic = std::min(g_get_num_processors(), 8U);
  const auto wanted = static_cast<int>(threads != 0 ? threads : automatic);
  if (wanted == threads_) return;
  threads_ = wanted;
  g_thread_pool_set_max_threads(pool_, std::max(1, wanted - 1), nullptr);
}

void ThreadTeam::run(int count, Task task, const void* data) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    task_ = task;
    data_ = data;
    count_ = count;
    taken_ = done_ = 0;
  }
  // If a helper is slow to start, or cannot, this thread takes its share.
  for (int i = 1; i < std::min(count, threads_); ++i) g_thread_pool_push(pool_, this, nullptr);
  take_tasks();
  std::unique_lock lock(mutex_);
  all_done_.wait(lock, [&] { return done_ == count_; });
}

void ThreadTeam::take_tasks() {
  std::unique_lock lock(mutex_);
  while (taken_ < count_) {
    const int index = taken_++;
    lock.unlock();
    task_(data_, index);
    lock.lock();
    if (++done_ == count_) all_done_.notify_one();
  }
}

void ThreadTeam::help(void* team, void* /*unused*/) {
  static_cast<ThreadTeam*>(team)->take_tasks();
}

}  // namespace cudaops
