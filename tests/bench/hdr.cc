// Tone mapping, and SDR graphics on HDR video.
#include "bench/pipelines.h"
#include "support/error.h"
#include "support/refs.h"

namespace bench {
namespace {

using cudaops::text;

Feed hdr_frames(const char* format, const char* transfer, bool on_gpu,
                Feed::Kind kind = Feed::Kind::kShared) {
  return {format, k4k, kind, on_gpu, nullptr, text(",colorimetry=bt2100-", transfer)};
}

}  // namespace

void add_hdr_graphics(const Table& table, const std::string& element, const Device* device) {
  const bool on_gpu = device != nullptr;
  const auto compare = [&](const char* name, const std::vector<Feed>& feeds, const char* properties,
                           int frames) {
    const auto with = [&](const char* conversion) {
      return time_pipeline(
          {mixer(text(element, properties, " layer_1::convert-color=", conversion), 2), feeds,
           frames, 1, device});
    };
    add_row(table, {""}, text(name, " on PQ 4K; not converted"), with("auto"), with("never"));
  };
  compare("A still logo",
          {hdr_frames("P010_10LE", "pq", on_gpu, Feed::Kind::kWritable),
           {"RGBA", {"", 512, 256}, Feed::Kind::kStill}},
          "", on_gpu ? 3000 : 300);
  const std::vector<Feed> moving{hdr_frames("P010_10LE", "pq", on_gpu),
                                 {"RGBA", k1080p, Feed::Kind::kShared, on_gpu}};
  compare("Moving 1080p graphics", moving, "", on_gpu ? 600 : 6);
  compare("The same doubled", moving, " layer_1::width=3840", on_gpu ? 600 : 6);
}

void add_cpu_tone_mapping() {
  add_row({"CPU tone mapping on one thread", "FFmpeg", ""}, k4k,
          "PQ I420_10LE to I420; zscale and tonemap",
          time_pipeline({"in0. ! cudatonemap backend=cpu n-threads=1",
                         {hdr_frames("I420_10LE", "pq", false)},
                         10}),
          time_ffmpeg("yuv420p10le",
                      "zscale=tin=smpte2084:pin=bt2020:min=bt2020nc:rin=tv:t=linear:p=bt2020:npl="
                      "100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
                      "zscale=t=bt709:m=bt709:r=tv,format=yuv420p",
                      6));
}

#ifdef CUDAOPS_TEST_CUDA
void add_gpu_tone_mapping(const Device* device) {
  for (const char* transfer : {"pq", "hlg"}) {
    for (const char* properties : {"", " auto-exposure=true"}) {
      add_row({"GPU tone mapping of P010 to NV12", "", "Ceiling"}, k4k,
              text("bt2100-", transfer, properties),
              time_pipeline({text("in0. ! cudatonemap", properties),
                             {hdr_frames("P010_10LE", transfer, true)},
                             1000,
                             1,
                             device}),
              nullptr, time_halving(3 * k4k.pixels() / 2));
    }
  }
}
#endif

}  // namespace bench
