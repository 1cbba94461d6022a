// A benchmark is a row of a table: ours, and beside it a peer or a ceiling, timed in the same run.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Size {
  const char* name;
  int width;
  int height;

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
};

inline constexpr Size k720p{"720p", 1280, 720};
inline constexpr Size k1080p{"1080p", 1920, 1080};
inline constexpr Size k4k{"4K", 3840, 2160};
inline constexpr Size k8k{"8K", 7680, 4320};
inline constexpr Size kSizes[] = {k1080p, k4k, k8k};

/// Does one repetition, and returns the seconds that a call or frame took in it, or the bytes held.
using Timing = std::function<double()>;

struct Unit {
  const char* name;
  double size;  ///< In seconds or bytes.
};

inline constexpr Unit kMicroseconds{"µs", 1e-6};
inline constexpr Unit kMebibytes{"MiB", 1 << 20};

struct Table {
  std::string title;
  std::string peer;     ///< The heading of that column; empty if it has none.
  std::string ceiling;  ///< Likewise.
  Unit unit = kMicroseconds;
  bool has_mean = peer == "NPP";  ///< The geometric mean of the ratios to the peer.
};

/// A null timing leaves its cell empty.
void add_row(const Table& table, const Size& size, const std::string& name, const Timing& ours,
             const Timing& peer, const Timing& ceiling = nullptr);

/// Wall-clock seconds a call, over `calls` calls of body(i) after one to warm up.
double time_calls(int calls, const std::function<void(int)>& body);

/// Bytes that cover every value, alpha included.
void fill_with_noise(std::uint8_t* bytes, std::size_t size);

[[noreturn]] void give_up(const std::string& why);

void add_cpu_kernels();
void add_cpu_pipelines();

bool has_gpu();
void add_gpu_kernels();
void add_gpu_pipelines();
/// The quickest plain kernel that reads twice as many bytes as it writes.
Timing time_halving(std::size_t bytes_written);
/// The same for a copy.
Timing time_copy(std::size_t bytes);
double time_empty_launch_with_wait();
double device_bytes_in_use();

}  // namespace bench
