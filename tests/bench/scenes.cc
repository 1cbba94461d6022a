// Compositions as people make them, for us and for a peer that has compositor's pad properties.
#include "bench/pipelines.h"
#include "support/error.h"

namespace bench {
namespace {

using cudaops::text;

struct Placed {
  const char* format;
  Size size;
  int x = 0;
  int y = 0;
  Size drawn = size;
  double alpha = 1;
};

struct Composition {
  const char* name;
  const char* format;
  Size size;
  std::vector<Placed> layers;
};

std::vector<Placed> grid(const char* format, const Size& size, int side) {
  const Size cell{"", size.width / side, size.height / side};
  std::vector<Placed> layers;
  layers.reserve(static_cast<std::size_t>(side) * side);
  for (int i = 0; i < side * side; ++i)
    layers.push_back({format, size, i % side * cell.width, i / side * cell.height, cell});
  return layers;
}

std::vector<Composition> compositions() {
  const Placed inset{"NV12", k1080p, 1240, 680, {"", 640, 360}};
  const Placed logo{"RGBA", {"", 512, 256}, 64, 64};
  const Placed doubled{"RGBA", k1080p, 0, 0, k4k};
  const Placed lower_third{"RGBA", {"", 3000, 300}, 420, 1760};
  const Size needle{"", 16, 16384};
  std::vector<Placed> under_graphics = grid("NV12", k1080p, 2);
  under_graphics.push_back({"RGBA", k1080p});
  return {
      {"NV12 1080p, 2x2 of 1080p", "NV12", k1080p, grid("NV12", k1080p, 2)},
      {"NV12 1080p, 3x3 of 1080p", "NV12", k1080p, grid("NV12", k1080p, 3)},
      {"NV12 1080p, 4x4 of 1080p", "NV12", k1080p, grid("NV12", k1080p, 4)},
      {"NV12 4K, 2x2 of 4K", "NV12", k4k, grid("NV12", k4k, 2)},
      {"RGBA 1080p, 2x2 of 1080p", "RGBA", k1080p, grid("RGBA", k1080p, 2)},
      {"UYVY 1080p, 2x2 of 1080p", "UYVY", k1080p, grid("UYVY", k1080p, 2)},
      {"NV12 1080p, 2x2 under a full RGBA layer", "NV12", k1080p, under_graphics},
      {"NV12 4K, 1080p RGBA doubled", "NV12", k4k, {doubled}},
      {"P010 4K, 1080p RGBA doubled", "P010_10LE", k4k, {doubled}},
      {"NV12 1080p, a 640x360 inset", "NV12", k1080p, {inset}},
      {"NV12 1080p, that inset and a logo", "NV12", k1080p, {inset, logo}},
      {"I420 1080p, an 801x451 inset at 41,37",
       "I420",
       k1080p,
       {{"I420", k1080p, 41, 37, {"", 801, 451}}}},
      {"P010 4K, a logo and a lower third", "P010_10LE", k4k, {logo, lower_third}},
      {"NV12 1080p, a full RGBA layer", "NV12", k1080p, {{"RGBA", k1080p}}},
      {"I420 1080p, a full RGBA layer", "I420", k1080p, {{"RGBA", k1080p}}},
      {"NV12 1080p, two full RGBA layers", "NV12", k1080p,
       std::vector<Placed>(2, {"RGBA", k1080p})},
      {"NV12 1080p, an unscaled 720p inset at 41,37",
       "NV12",
       k1080p,
       {{"NV12", {"", 1280, 720}, 41, 37}}},
      {"NV12 4K, a full layer at half alpha", "NV12", k4k, {{"NV12", k4k, 0, 0, k4k, 0.5}}},
      {"RGBA 4K, a full layer", "RGBA", k4k, {{"RGBA", k4k}}},
      {"RGBA 4K, three full layers", "RGBA", k4k, std::vector<Placed>(3, {"RGBA", k4k})},
      {"RGBA 16384x16 drawn at 16x16384",
       "RGBA",
       needle,
       {{"RGBA", {"", 16384, 16}, 0, 0, needle}}},
  };
}

std::string with_layers(std::string element, const char* pad, const Composition& composition) {
  int number = 0;
  for (const Placed& layer : composition.layers) {
    const std::string of = text(" ", pad, ++number, "::");
    element += text(of, "xpos=", layer.x, of, "ypos=", layer.y, of, "width=", layer.drawn.width, of,
                    "height=", layer.drawn.height, of, "alpha=", layer.alpha);
  }
  return mixer(element, number + 1);
}

}  // namespace

void add_scenes(const Table& table, const std::string& ours, const std::string& peer,
                const Device* device) {
  const bool on_gpu = device != nullptr;
  for (const Composition& composition : compositions()) {
    std::vector<Feed> feeds{{composition.format, composition.size, Feed::Kind::kShared, on_gpu}};
    for (const Placed& layer : composition.layers)
      feeds.push_back({layer.format, layer.size, Feed::Kind::kShared, on_gpu});
    const int frames = on_gpu ? 600 : composition.size.pixels() > k1080p.pixels() ? 6 : 24;
    // These keep the peer from choosing a cheaper format for its output.
    const std::string caps =
        text(" ! video/x-raw", on_gpu ? "(memory:CUDAMemory)" : "", ",format=", composition.format);
    add_row(
        table, {""}, composition.name,
        time_pipeline({with_layers(ours, "layer_", composition), feeds, frames, 1, device}),
        time_pipeline({with_layers(peer, "sink_", composition) + caps, feeds, frames, 1, device}));
  }
}

}  // namespace bench
