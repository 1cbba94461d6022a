#include <cudaops/cudaops.h>

#include <cmath>

#include "bench/jobs.h"
#include "bench/streaming.h"

#ifdef CUDAOPS_BENCH_NPP
#include <npp.h>
#define WITH_NPP(...) __VA_ARGS__
#else
#define WITH_NPP(...) nullptr
#endif

namespace bench {
namespace {

void check(int status) {
  if (status != 0) give_up("a GPU call failed with status " + std::to_string(status));
}

Arena make_arena(unsigned keep, unsigned set) {
  constexpr std::size_t kBytes = std::size_t{1} << 30;
  void* memory = nullptr;
  check(cudaMalloc(&memory, kBytes));
  fill_on_device(memory, kBytes, keep, set);
  return {static_cast<std::uint8_t*>(memory), kBytes};
}

struct Gpu {
  Arena noise = make_arena(~0U, 0);
  /// Positive and normal, whether read as 16-bit integers, floats or doubles.
  Arena positive = make_arena(0x3FFF3FFF, 0x20002000);
  Arena outputs = make_arena(~0U, 0);
  cudaStream_t stream = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;

  Gpu() {
    check(cudaStreamCreate(&stream));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
  }
};

Gpu& gpu() {
  static Gpu state;
  return state;
}

CudaopsContext ours() { return {CUDAOPS_BACKEND_CUDA, gpu().stream}; }

#ifdef CUDAOPS_BENCH_NPP
NppStreamContext theirs() {
  static const NppStreamContext context = [] {
    cudaDeviceProp device{};
    check(cudaGetDeviceProperties(&device, 0));
    return NppStreamContext{gpu().stream,
                            0,
                            device.multiProcessorCount,
                            device.maxThreadsPerMultiProcessor,
                            device.maxThreadsPerBlock,
                            device.sharedMemPerBlock,
                            device.major,
                            device.minor};
  }();
  return context;
}
#endif

/// Device time a call, with calls queued back to back.
Timing on_device(const std::function<void()>& call) {
  return [call] {
    constexpr int kWarmUps = 10;
    constexpr int kCalls = 100;
    for (int i = 0; i < kWarmUps + kCalls; ++i) {
      if (i == kWarmUps) check(cudaEventRecord(gpu().start, gpu().stream));
      call();
    }
    check(cudaEventRecord(gpu().stop, gpu().stream));
    check(cudaEventSynchronize(gpu().stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, gpu().start, gpu().stop));
    return 1e-3 * milliseconds / kCalls;
  };
}

/// The fastest of several sizes of block, with and without prefetching.
Timing streaming_ceiling(std::size_t bytes, bool reads_destination = false, bool reads_two = true) {
  const auto timed = [=](unsigned threads, bool prefetches) {
    return on_device([=] {
      void* dst = gpu().outputs.take(bytes);
      stream_through(gpu().noise.take(bytes), reads_two ? gpu().noise.take(bytes) : nullptr,
                     reads_destination ? dst : nullptr, dst, bytes, threads, prefetches,
                     gpu().stream);
    })();
  };
  return [=] {
    double least = INFINITY;
    for (const unsigned threads : {128, 256, 512})
      least = std::min({least, timed(threads, false), timed(threads, true)});
    return least;
  };
}

/// `extra` is the operator, if there is one, and makes the library's context.
template <typename T, typename Function, typename Context, typename... Extra>
Timing image_call(const Size& size, int channels, Function function, Context context,
                  Extra... extra) {
  return on_device([=] {
    const int step = size.width * channels * int{sizeof(T)};
    const std::size_t bytes = static_cast<std::size_t>(step) * size.height;
    check(function(gpu().noise.take<T>(bytes), step, gpu().noise.take<T>(bytes), step,
                   gpu().outputs.take<T>(bytes), step, {size.width, size.height}, extra...,
                   context()));
  });
}

/// `mode` is given for crossings, which are measured on samples of both signs.
template <typename T, typename Result, typename Function, typename Context, typename... Mode>
Timing signal_call(const Size& size, Function function, Context context, Mode... mode) {
  return on_device([=] {
    static auto* const scratch = gpu().outputs.take(64 << 20);
    Arena& arena = sizeof...(mode) == 0 ? gpu().positive : gpu().noise;
    check(function(arena.take<T>(size.pixels() * sizeof(T)), size.pixels(),
                   reinterpret_cast<Result*>(scratch), mode..., scratch + 256, context()));
  });
}

Timing read_ceiling(std::size_t bytes) {
  return on_device([=] {
    stream_in(gpu().noise.take(bytes), bytes, gpu().stream);
    launch_nothing(gpu().stream);
  });
}

#define MUL_SCALE(depth, layout, channels)                                                        \
  add_row(                                                                                        \
      table, size, "MulScale " #depth " " #layout,                                                \
      image_call<Cudaops##depth>(size, channels, cudaopsMulScale_##depth##_##layout##R, ours),    \
      WITH_NPP(image_call<Cudaops##depth>(size, channels, nppiMulScale_##depth##_##layout##R_Ctx, \
                                          theirs)),                                               \
      streaming_ceiling(size.pixels() * (channels) * sizeof(Cudaops##depth), #layout[0] == 'A'))

#define ALPHA_COMP(depth, name, op)                                                              \
  add_row(table, size, "AlphaComp " #depth " " name,                                             \
          image_call<Cudaops##depth>(size, 4, cudaopsAlphaComp_##depth##_AC4R, ours,             \
                                     CUDAOPS_OP_ALPHA_##op),                                     \
          WITH_NPP(image_call<Cudaops##depth>(size, 4, nppiAlphaComp_##depth##_AC4R_Ctx, theirs, \
                                              NPPI_OP_ALPHA_##op)),                              \
          streaming_ceiling(size.pixels() * 4 * sizeof(Cudaops##depth)))

#define SUM_LN(suffix, T, Result)                                                   \
  add_row(table, size, "SumLn " #suffix,                                            \
          signal_call<T, Result>(size, cudaopsSumLn_##suffix, ours),                \
          WITH_NPP(signal_call<T, Result>(size, nppsSumLn_##suffix##_Ctx, theirs)), \
          read_ceiling(size.pixels() * sizeof(T)))

#define ZERO_CROSSING(suffix, T)                                                                  \
  add_row(table, size, "ZeroCrossing " #suffix,                                                   \
          signal_call<T, float>(size, cudaopsZeroCrossing_##suffix, ours, CUDAOPS_ZC_R),          \
          WITH_NPP(signal_call<T, float>(size, nppsZeroCrossing_##suffix##_Ctx, theirs, nppZCR)), \
          read_ceiling(size.pixels() * sizeof(T)))

void add_c_api(const Size& size) {
  const Table table{"GPU kernels", "NPP", "Ceiling"};
  MUL_SCALE(8u, C1, 1);
  MUL_SCALE(8u, C3, 3);
  MUL_SCALE(8u, C4, 4);
  MUL_SCALE(8u, AC4, 4);
  MUL_SCALE(16u, C1, 1);
  MUL_SCALE(16u, C3, 3);
  MUL_SCALE(16u, C4, 4);
  MUL_SCALE(16u, AC4, 4);
  ALPHA_COMP(8u, "over", OVER);
  ALPHA_COMP(8u, "over-premul", OVER_PREMUL);
  ALPHA_COMP(8u, "xor", XOR);
  ALPHA_COMP(16u, "over", OVER);
  SUM_LN(16s32f, Cudaops16s, float);
  SUM_LN(32f, float, float);
  SUM_LN(32f64f, float, double);
  SUM_LN(64f, double, double);
  ZERO_CROSSING(16s32f, Cudaops16s);
  ZERO_CROSSING(32f, float);
}

}  // namespace

bool has_gpu() { return cudaFree(nullptr) == cudaSuccess; }

Timing time_halving(std::size_t bytes_written) { return streaming_ceiling(bytes_written); }

Timing time_copy(std::size_t bytes) { return streaming_ceiling(bytes, false, false); }

double time_empty_launch_with_wait() {
  return time_calls(500, [](int) {
    launch_nothing(gpu().stream);
    check(cudaStreamSynchronize(gpu().stream));
  });
}

double device_bytes_in_use() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total));
  return static_cast<double>(total - available);
}

void add_gpu_kernels() {
  for (const Size& size : kSizes) add_c_api(size);
  for (const Job& job : jobs()) {
    const auto run = [&job] {
      job.run({cudaops::cuda_backend(), {gpu().stream}, &gpu().noise, &gpu().outputs}, k4k);
    };
    add_row({"GPU formats", "", "Ceiling"}, k4k, job.name, on_device(run), nullptr,
            streaming_ceiling(static_cast<std::size_t>(job.bytes_per_pixel / 3 *
                                                       static_cast<double>(k4k.pixels()))));
  }
}

}  // namespace bench
