// Compositions, for us and for a peer that has compositor's pad properties.
#include <algorithm>

#include "bench/compositions.h"
#include "bench/pipelines.h"
#include "support/error.h"

namespace bench {
namespace {

using cudaops::text;

std::string with_layers(std::string element, const char* pad, const Composition& composition) {
  int number = 0;
  for (const Placed& layer : composition.layers) {
    const std::string of = text(" ", pad, ++number, "::");
    element += text(of, "xpos=", layer.x, of, "ypos=", layer.y, of, "width=", layer.drawn.width, of,
                    "height=", layer.drawn.height, of, "alpha=", layer.alpha);
    if (layer.is_keyed)
      element += of + (pad == std::string("layer_") ? "alpha-mode=chroma-key" : "alpha=0.5");
  }
  return mixer(element, number + 1);
}

void add_compositions(const Table& table, const std::vector<Composition>& compositions,
                      const std::string& ours, const std::string& peer, const Device* device) {
  const bool on_gpu = device != nullptr;
  for (const Composition& composition : compositions) {
    std::vector<Feed> feeds{{composition.format, composition.size, Feed::Kind::kShared, on_gpu}};
    for (const Placed& layer : composition.layers)
      feeds.push_back({layer.format, layer.size, Feed::Kind::kShared, on_gpu});
    const int frames = on_gpu ? 600 : composition.size.pixels() > k1080p.pixels() ? 6 : 24;
    // These keep the peer from choosing a cheaper format for its output.
    const std::string caps =
        text(" ! video/x-raw", on_gpu ? "(memory:CUDAMemory)" : "", ",format=", composition.format);
    const bool peer_takes_it = !on_gpu || std::ranges::none_of(feeds, [](const Feed& feed) {
      return feed.format == std::string("UYVY");
    });
    add_row(table, {""}, composition.name,
            time_pipeline({with_layers(ours, "layer_", composition), feeds, frames, 1, device}),
            peer_takes_it ? time_pipeline({with_layers(peer, "sink_", composition) + caps, feeds,
                                           frames, 1, device})
                          : nullptr);
  }
}

}  // namespace

void add_scenes(Table table, const std::string& ours, const std::string& peer,
                const Device* device) {
  table.has_mean = true;
  add_compositions(table, fixed_compositions(), ours, peer, device);
  const char* asked = g_getenv("CUDAOPS_BENCH_SEED");
  const auto seed =
      static_cast<unsigned>(asked != nullptr ? g_ascii_strtoull(asked, nullptr, 10) : 100);
  table.title += text(", drawn from seed ", seed);
  add_compositions(table, drawn_compositions(seed), ours, peer, device);
}

}  // namespace bench
