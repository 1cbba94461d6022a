// cudaresize beside other scalers.
#include "bench/pipelines.h"
#include "support/error.h"
#include "support/refs.h"

namespace bench {
namespace {

using cudaops::text;

constexpr Size k360p{"360p", 640, 360};

std::string caps_for(const char* format, Size size) {
  return text(" ! video/x-raw(ANY),format=", format, ",width=", size.width,
              ",height=", size.height);
}

}  // namespace

void add_cpu_resizing() {
  for (const auto& [from, to] :
       {std::pair{k4k, k1080p}, {k1080p, k720p}, {k1080p, k360p}, {k720p, k1080p}}) {
    const int frames = static_cast<int>(30 * k4k.pixels() / from.pixels());
    const auto timed = [&, from = from, to = to](const char* element) {
      return time_pipeline({text("in0. ! ", element, " n-threads=1", caps_for("I420", to)),
                            {{"I420", from}},
                            frames});
    };
    const Table table{"CPU resizing of I420 on one thread", "Peer", ""};
    const Timing ours = timed("cudaresize backend=cpu");
    add_row(table, from, text("to ", to.name, "; videoconvertscale"), ours,
            timed("videoconvertscale method=catrom"));
    add_row(table, from, text("to ", to.name, "; zscale"), ours,
            time_ffmpeg("yuv420p", text("zscale=", to.width, ":", to.height, ":f=bicubic"), frames,
                        from));
  }
}

#ifdef CUDAOPS_TEST_CUDA
namespace {

/// FFMPEG_CUDA_BENCH names a program that is given a number of frames and a filter graph, and
/// prints the microseconds of each. FFmpeg's own command takes longer to pass a frame on than to
/// scale it.
Timing time_ffmpeg_cuda(const char* format, Size size, const std::string& filter,
                        const char* before = "") {
  const char* program = g_getenv("FFMPEG_CUDA_BENCH");
  if (program == nullptr) return nullptr;
  const std::string command =
      text(program, " 2000 testsrc2=s=", size.width, "x", size.height, ":d=0.32,format=", format,
           before, ",hwupload,loop=-1:8,", filter);
  return [command] {
    char* printed = nullptr;
    int status = 0;
    if (!g_spawn_command_line_sync(command.c_str(), &printed, nullptr, &status, nullptr) ||
        status != 0)
      give_up("this failed: " + command);
    return 1e-6 * std::stod(cudaops::take_string(printed));
  };
}

}  // namespace

void add_gpu_resizing(const Device* device) {
  const Table table{"GPU resizing to NV12", "Peer", ""};
  const auto timed = [&](const std::string& elements, const char* format, Size from, Size to,
                         const char* caps = "") {
    return time_pipeline({text("in0. ! ", elements, caps_for("NV12", to)),
                          {{format, from, Feed::Kind::kShared, true, nullptr, caps}},
                          2000,
                          1,
                          device});
  };
  for (const auto& [format, from, to] : {std::tuple{"NV12", k4k, k1080p},
                                         {"NV12", k4k, k360p},
                                         {"P010_10LE", k4k, k1080p},
                                         {"NV12", k1080p, k720p},
                                         {"NV12", k1080p, k360p},
                                         {"NV12", k720p, k1080p}}) {
    const std::string name = text(format, " to ", to.name, ", ");
    for (const auto& [method, theirs] : {std::pair{"catrom", "bicubic"}, {"lanczos", "lanczos"}}) {
      add_row(table, from, text(name, method, "; scale_cuda"),
              timed(text("cudaresize method=", method), format, from, to),
              time_ffmpeg_cuda(format[0] == 'P' ? "p010" : "nv12", from,
                               text("scale_cuda=", to.width, ":", to.height,
                                    ":format=nv12:interp_algo=", theirs)));
    }
    add_row(table, from, name + "bilinear; cudaconvertscale",
            timed("cudaresize method=bilinear", format, from, to),
            timed("cudaconvertscale", format, from, to));
  }
  const char* pq = ",colorimetry=bt2100-pq";
  add_row(table, k4k, "PQ to SDR 1080p; cudatonemap ! cudaconvertscale",
          timed("cudaresize", "P010_10LE", k4k, k1080p, pq),
          timed("cudatonemap ! cudaconvertscale", "P010_10LE", k4k, k1080p, pq));
  add_row(table, k1080p, "A quarter turn; transpose_cuda",
          timed("cudaresize video-direction=90r", "NV12", k1080p, {"", 1080, 1920}),
          time_ffmpeg_cuda("nv12", k1080p, "transpose_cuda=clock"));
  add_row(table, k1080p, "Deinterlacing; bwdif_cuda",
          timed("cudaresize", "NV12", k1080p, k1080p, ",interlace-mode=interleaved"),
          time_ffmpeg_cuda("nv12", k1080p, "bwdif_cuda=send_frame", ",setfield=tff"));
}
#endif

}  // namespace bench
