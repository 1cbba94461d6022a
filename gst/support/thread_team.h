// The threads that an element lends to the CPU kernels.
#pragma once

#include <glib.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/backend.h"

namespace cudaops {

/// Borrows from GLib's shared pool, so idle elements hold no threads. One run() at a time.
class ThreadTeam final : public Workers {
 public:
  ThreadTeam() : pool_(g_thread_pool_new(help, nullptr, 1, FALSE, nullptr)) {}
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam() { g_thread_pool_free(pool_, TRUE, TRUE); }

  /// 0 picks a number for this machine.
  void set_threads(unsigned threads) {
    // The work is bound by memory, which a few cores saturate.
    static const unsigned automatic = std::min(g_get_num_processors(), 8U);
    const auto wanted = static_cast<int>(threads != 0 ? threads : automatic);
    if (wanted == threads_) return;
    threads_ = wanted;
    g_thread_pool_set_max_threads(pool_, std::max(1, wanted - 1), nullptr);
  }

  int threads() const noexcept override { return threads_; }
  void run(int count, Task task, const void* data) noexcept override {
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

 private:
  void take_tasks() {
    std::unique_lock lock(mutex_);
    while (taken_ < count_) {
      const int index = taken_++;
      lock.unlock();
      task_(data_, index);
      lock.lock();
      if (++done_ == count_) all_done_.notify_one();
    }
  }

  static void help(void* team, void* /*unused*/) { static_cast<ThreadTeam*>(team)->take_tasks(); }

  GThreadPool* pool_;
  int threads_ = 1;

  std::mutex mutex_;
  std::condition_variable all_done_;
  Task task_ = nullptr;
  const void* data_ = nullptr;
  int count_ = 0;
  int taken_ = 0;
  int done_ = 0;
};

}  // namespace cudaops
