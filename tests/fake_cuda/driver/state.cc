#include "fake_cuda/driver/state.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace fake_cuda {
namespace {

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
// These would spend minutes on the writes to staging buffers.
constexpr std::size_t kMostSoiledBytes = 1 << 17;
#else
constexpr std::size_t kMostSoiledBytes = SIZE_MAX;
#endif

CUresult ask_hook(const char* name) { return state().hook ? state().hook(name) : CUDA_SUCCESS; }

CUresult attempt(const char* name, const std::function<void()>& body) {
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal& refusal) {
    if (refusal.misuse != nullptr) {
      state().misuses.push_back(std::string(name) + ": " + refusal.misuse);
    }
    return refusal.result;
  }
}

}  // namespace

State& state() {
  // Never destroyed: GStreamer frees its last buffers at exit.
  static auto& books = *new State;
  return books;
}

std::vector<CUcontext>& context_stack() {
  thread_local std::vector<CUcontext> stack;
  return stack;
}

CUresult call(const char* name, const std::function<void()>& body) {
  const std::scoped_lock lock(state().mutex);
  const CUresult injected = ask_hook(name);
  return injected != CUDA_SUCCESS ? injected : attempt(name, body);
}

CUresult release(const char* name, const std::function<void()>& body) {
  const std::scoped_lock lock(state().mutex);
  const CUresult injected = ask_hook(name);
  const CUresult result = attempt(name, body);
  return injected != CUDA_SUCCESS ? injected : result;
}

CUcontext current_context() {
  if (context_stack().empty()) throw Refusal{CUDA_ERROR_INVALID_CONTEXT, "no context is current"};
  find(Kind::kContext, context_stack().back());
  return context_stack().back();
}

std::uintptr_t make(Kind kind, std::size_t size) {
  CUcontext context = kind == Kind::kContext ? nullptr : current_context();
  if (size == 0) throw Refusal{CUDA_ERROR_INVALID_VALUE, "the size is 0"};
  auto bytes = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  // New memory is not clear.
  std::memset(bytes.get(), 0xA5, std::min(size, kMostSoiledBytes));
  const std::uintptr_t handle = reinterpret_cast<std::uintptr_t>(bytes.get()) |
                                (kind == Kind::kDeviceMemory ? kDeviceBit : 0);
  state().resources.emplace(handle, Resource{kind, context, size, std::move(bytes)});
  ++(kind == Kind::kContext ? state().counts.contexts_made : state().counts.allocations);
  return handle;
}

Resource& find(Kind kind, const void* handle) {
  const auto found = state().resources.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found == state().resources.end() || found->second.kind != kind) {
    throw Refusal{CUDA_ERROR_INVALID_HANDLE, "the handle is not alive"};
  }
  return found->second;
}

void destroy(Kind kind, const void* handle) {
  CUcontext owner = find(kind, handle).context;
  // Freeing waits for the device, as it does on the real one.
  if (kind != Kind::kEvent) finish(owner, nullptr);
  state().resources.erase(reinterpret_cast<std::uintptr_t>(handle));
  if (owner != nullptr && owner != current_context()) {
    throw Refusal{CUDA_ERROR_INVALID_CONTEXT, "it belongs to another context"};
  }
}

Resource* holder_of(std::uintptr_t address) {
  const auto after = state().resources.upper_bound(address);
  if (after == state().resources.begin()) return nullptr;
  auto& [begin, resource] = *std::prev(after);
  return address - begin < resource.size ? &resource : nullptr;
}

void enqueue(CUstream stream, std::function<void()> run) {
  CUcontext context = current_context();
  if (stream != nullptr && find(Kind::kStream, stream).context != context) {
    throw Refusal{CUDA_ERROR_INVALID_HANDLE, "the stream belongs to another context"};
  }
  state().queue.push_back({context, stream, ++state().last_ticket, std::move(run)});
  if (stream == nullptr) finish(context, nullptr);
}

void finish(CUcontext context, CUstream stream, std::uint64_t ticket) {
  for (Work& work : std::exchange(state().queue, {})) {
    if (work.context == context && (stream == nullptr || work.stream == stream) &&
        work.ticket <= ticket) {
      work.run();
    } else {
      state().queue.push_back(std::move(work));
    }
  }
}

void set_machine(const Machine& machine) {
  const std::scoped_lock lock(state().mutex);
  state().machine = machine;
}

void set_hook(Hook hook) {
  const std::scoped_lock lock(state().mutex);
  state().hook = std::move(hook);
}

Counts counts() {
  const std::scoped_lock lock(state().mutex);
  return state().counts;
}

std::size_t pending() {
  const std::scoped_lock lock(state().mutex);
  return state().queue.size();
}

std::vector<std::string> alive() {
  constexpr std::array kNames{"context", "stream", "event", "device memory", "pinned memory"};
  const std::scoped_lock lock(state().mutex);
  std::vector<std::string> kinds;
  for (const auto& [handle, resource] : state().resources) {
    kinds.emplace_back(kNames[static_cast<int>(resource.kind)]);
  }
  return kinds;
}

std::vector<std::string> unlaunched() {
  const std::scoped_lock lock(state().mutex);
  std::vector<std::string> names;
  for (const auto& library : state().libraries) {
    for (const auto& [name, bytes] : library) {
      if (!state().launched.contains(name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> take_misuses() {
  const std::scoped_lock lock(state().mutex);
  return std::exchange(state().misuses, {});
}

std::size_t pushed_contexts() { return context_stack().size(); }

}  // namespace fake_cuda
