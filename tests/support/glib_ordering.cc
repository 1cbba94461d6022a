// ThreadSanitizer cannot see the order that GLib's locks, thread pools and reference counts impose,
// as those libraries are not instrumented. These wrappers, linked in its builds alone, declare it.
#include <dlfcn.h>
#include <gst/gst.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

#include <atomic>

#define REAL(name)                                                                           \
  [] {                                                                                       \
    static const auto function = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)); \
    return function;                                                                         \
  }()

#define LOCK(prefix, Type)                                \
  void prefix##_lock(Type* mutex) {                       \
    REAL(prefix##_lock)(mutex);                           \
    __tsan_acquire(mutex);                                \
  }                                                       \
  gboolean prefix##_trylock(Type* mutex) {                \
    const gboolean taken = REAL(prefix##_trylock)(mutex); \
    if (taken) __tsan_acquire(mutex);                     \
    return taken;                                         \
  }                                                       \
  void prefix##_unlock(Type* mutex) {                     \
    __tsan_release(mutex);                                \
    REAL(prefix##_unlock)(mutex);                         \
  }

LOCK(g_mutex, GMutex)
LOCK(g_rec_mutex, GRecMutex)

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
