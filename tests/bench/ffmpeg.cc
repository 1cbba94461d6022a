// FFmpeg as a peer.
#include "bench/pipelines.h"
#include "support/error.h"
#include "support/refs.h"

namespace bench {

using cudaops::text;

Timing time_ffmpeg(const std::string& format, const std::string& filters, int frames, Size size) {
  if (cudaops::take_string(g_find_program_in_path("ffmpeg")).empty()) return nullptr;
  return [=] {
    const auto run = [&](const std::string& more) {
      const std::string command = text(
          "ffmpeg -v error -filter_threads 1 -f lavfi -i "
          "testsrc2=size=",
          size.width, "x", size.height, ",format=", format, " -frames ", frames, more,
          " -f null -");
      const gint64 start = g_get_monotonic_time();
      int status = 0;
      if (!g_spawn_command_line_sync(command.c_str(), nullptr, nullptr, &status, nullptr) ||
          status != 0)
        give_up("this failed: " + command);
      return 1e-6 * static_cast<double>(g_get_monotonic_time() - start) / frames;
    };
    return run(" -vf " + filters) - run("");
  };
}

}  // namespace bench
