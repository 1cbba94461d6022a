// The stand-in's books. All but call() and release() need the lock that those two take.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "fake_cuda/driver/control.h"

namespace fake_cuda {

/// A device address is a heap address with this bit set, which no host address has.
inline constexpr std::uintptr_t kDeviceBit = std::uintptr_t{1} << 55;

enum class Kind { kContext, kStream, kEvent, kDeviceMemory, kPinnedMemory };

struct Resource {
  Kind kind;
  CUcontext context;
  std::size_t size;
  std::unique_ptr<std::uint8_t[]> bytes;  ///< Their address is the handle.
  int device = 0;                         ///< Of a context.
  CUstream stream = nullptr;              ///< Of an event: it follows work up to `ticket` there.
  std::uint64_t ticket = 0;
};

struct Work {
  CUcontext context;
  CUstream stream;
  std::uint64_t ticket;
  std::function<void()> run;
};

struct State {
  std::mutex mutex;
  Machine machine;
  Hook hook;
  Counts counts;
  bool initialized = false;
  std::vector<std::string> misuses;
  std::map<std::uintptr_t, Resource> resources;
  std::list<std::map<std::string, std::size_t>> libraries;  ///< Never released.
  std::set<std::string> launched;
  std::deque<Work> queue;
  std::uint64_t last_ticket = 0;
};

State& state();
std::vector<CUcontext>& context_stack();

/// Thrown by a call's body.
struct Refusal {
  CUresult result;
  const char* misuse = nullptr;  ///< Null if the caller is not to blame.
};

CUresult call(const char* name, const std::function<void()>& body);
CUresult release(const char* name, const std::function<void()>& body);

CUcontext current_context();
std::uintptr_t make(Kind kind, std::size_t size = 1);
Resource& find(Kind kind, const void* handle);
void destroy(Kind kind, const void* handle);
/// The resource that holds `address`, or null.
Resource* holder_of(std::uintptr_t address);

/// Work on the default stream is done at once, after all that its context has queued.
void enqueue(CUstream stream, std::function<void()> run);
/// Does a stream's work up to a ticket. The default stream stands for all of the context's.
void finish(CUcontext context, CUstream stream, std::uint64_t ticket = UINT64_MAX);

}  // namespace fake_cuda
