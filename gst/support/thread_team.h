// The threads that an element lends to the CPU kernels.
#pragma once

#include <glib.h>

#include <condition_variable>
#include <mutex>

#include "core/backend.h"

namespace cudaops {

/// Borrows from GLib's shared pool, so idle elements hold no threads. One run() at a time.
class ThreadTeam final : public Workers {
 public:
  ThreadTeam();
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  /// 0 picks a number for this machine.
  void set_threads(unsigned threads);

  int threads() const noexcept override { return threads_; }
  void run(int count, Task task, const void* data) noexcept override;

 private:
  void take_tasks();
  static void help(void* team, void* unused);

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
