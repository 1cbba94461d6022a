// ThreadSanitizer cannot see the order that GLib's locks, thread pools and reference counts impose,
// as those libraries are not instrumented. These wrappers, linked in its builds alone, declare it.
#include <dlfcn.h>
#include <execinfo.h>
#include <gst/gst.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

#include <array>
#include <atomic>
#include <map>
#include <span>

#define REAL(name)                                                                           \
  [] {                                                                                       \
    static const auto function = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)); \
    return function;                                                                         \
  }()

namespace {

/// GStreamer takes state locks before stream locks, but for two cases: decodebin starts elements
/// from a streaming thread, and a live pipeline restarts its clock from the end of a flush.
bool gstreamer_inverts_its_order() {
  std::array<void*, 128> frames{};
  bool handles_message = false;
  for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
    // Never destroyed, as locks are still taken when a thread or the process ends.
    thread_local auto& places = *new std::map<void*, Dl_info>;
    const auto [known, is_new] = places.try_emplace(frame);
    if (is_new && dladdr(frame, &known->second) == 0) known->second = {};
    const Dl_info& place = known->second;
    if (place.dli_fname == nullptr) continue;
    if (g_str_has_suffix(place.dli_fname, "libgstcudaops.so")) return false;
    if (g_str_has_suffix(place.dli_fname, "libgstplayback.so")) return true;
    handles_message = handles_message || g_strcmp0(place.dli_sname, "gst_bus_post") == 0;
    if (handles_message && g_strcmp0(place.dli_sname, "gst_pad_push_event") == 0) return true;
  }
  return false;
}

/// A name by which a suppression can know those cases, and no other.
[[gnu::noinline]] void lock_against_gstreamers_own_order(GRecMutex* mutex) {
  REAL(g_rec_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

}  // namespace

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

void g_rec_mutex_lock(GRecMutex* mutex) {
  if (gstreamer_inverts_its_order()) return lock_against_gstreamers_own_order(mutex);
  REAL(g_rec_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

#define TRY_AND_UNLOCK(prefix, Type)                      \
  gboolean prefix##_trylock(Type* mutex) {                \
    const gboolean taken = REAL(prefix##_trylock)(mutex); \
    if (taken) __tsan_acquire(mutex);                     \
    return taken;                                         \
  }                                                       \
  void prefix##_unlock(Type* mutex) {                     \
    __tsan_release(mutex);                                \
    REAL(prefix##_unlock)(mutex);                         \
  }

TRY_AND_UNLOCK(g_mutex, GMutex)
TRY_AND_UNLOCK(g_rec_mutex, GRecMutex)

void g_cond_wait(GCond* condition, GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* condition, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = REAL(g_cond_wait_until)(condition, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

GThreadPool* g_thread_pool_new(GFunc work, gpointer user_data, gint threads, gboolean exclusive,
                               GError** error) {
  if (user_data != nullptr) {
    return REAL(g_thread_pool_new)(work, user_data, threads, exclusive, error);
  }
  const auto ordered = [](gpointer task, gpointer function) {
    __tsan_acquire(task);
    reinterpret_cast<GFunc>(function)(task, nullptr);
    __tsan_release(function);
  };
  return REAL(g_thread_pool_new)(ordered, reinterpret_cast<gpointer>(work), threads, exclusive,
                                 error);
}

gboolean g_thread_pool_push(GThreadPool* pool, gpointer task, GError** error) {
  __tsan_release(task);
  return REAL(g_thread_pool_push)(pool, task, error);
}

void g_thread_pool_free(GThreadPool* pool, gboolean immediate, gboolean wait) {
  gpointer function = pool->user_data;
  REAL(g_thread_pool_free)(pool, immediate, wait);
  __tsan_acquire(function);
}

// All but the last reference are dropped here, by atomics that the sanitizer does see.
void g_object_unref(gpointer object) {
  const std::atomic_ref count(const_cast<guint&>(static_cast<GObject*>(object)->ref_count));
  for (guint seen = count; seen > 1;) {
    if (count.compare_exchange_weak(seen, seen - 1)) return;
  }
  REAL(g_object_unref)(object);
}

void gst_mini_object_unref(GstMiniObject* object) {
  __tsan_release(object);
  REAL(gst_mini_object_unref)(object);
}

gboolean gst_mini_object_is_writable(const GstMiniObject* object) {
  const gboolean alone = REAL(gst_mini_object_is_writable)(object);
  if (alone) __tsan_acquire(const_cast<GstMiniObject*>(object));
  return alone;
}

// GStreamer unmaps CUDA memory by a function whose unlock is a tail call. That would seem to come
// from a library whose calls are ignored, and the lock would stay held.
int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return REAL(pthread_mutex_unlock)(mutex);
}
