// ThreadSanitizer cannot see the order that GLib's locks and GStreamer's reference counts impose,
// as those libraries are not instrumented. These wrappers, linked in its builds alone, declare it.
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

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
