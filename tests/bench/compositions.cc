#include "bench/compositions.h"

#include <random>

#include "support/error.h"

namespace bench {
namespace {

using cudaops::text;

std::vector<Placed> grid(const char* format, const Size& size, int side) {
  const Size cell{"", size.width / side, size.height / side};
  std::vector<Placed> layers;
  layers.reserve(static_cast<std::size_t>(side) * side);
  for (int i = 0; i < side * side; ++i)
    layers.push_back({format, size, i % side * cell.width, i / side * cell.height, cell});
  return layers;
}

/// Draws one composition.
class Director {
 public:
  explicit Director(std::mt19937& random)
      : random_(random), made_{"", any_format(), pick({k1080p, k1080p, k4k, k720p})} {}

  Composition grid() {
    const int side = pick({2, 2, 3, 4});
    const int gap = pick({0, 0, 3, 8});
    for (int i = 0; i < side * side; ++i) add_camera(i % side, i / side, 1, side, gap);
    return named(text(side, "x", side, " with gaps of ", gap));
  }

  Composition one_large() {
    const int side = pick({3, 4});
    const int gap = pick({0, 5});
    add_camera(0, 0, side - 1, side, gap);
    for (int i = 0; i < side; ++i) add_camera(side - 1, i, 1, side, gap);
    for (int i = 0; i < side - 1; ++i) add_camera(i, side - 1, 1, side, gap);
    return named(text("one large among ", 2 * side - 1));
  }

  Composition insets() {
    const int count = pick({1, 2, 3});
    for (int i = 0; i < count; ++i) place(camera(), between(20, 45));
    return named(text(count, " insets"));
  }

  Composition squeeze_back() {
    place(camera(), between(60, 85));
    add_graphics({"", made_.size.width * 3 / 4, made_.size.height / 7}, 1);
    return named("a squeeze-back and a strap");
  }

  Composition dissolve() {
    Placed layer = camera();
    if (between(0, 2) != 0) layer.size = made_.size;
    layer.drawn = made_.size;
    layer.alpha = between(5, 95) / 100.0;
    made_.layers.push_back(layer);
    return named(text("a dissolve to ", layer.format, " ", layer.size.name));
  }

  Composition key() {
    Placed layer = camera();
    layer.is_keyed = true;
    place(layer, pick({50, 70, 100}));
    return named(text("a key of ", layer.format, " ", layer.size.name));
  }

  Composition graphics() {
    const Size full = pick({k720p, k1080p});
    const double scale = static_cast<double>(made_.size.height) / full.height;
    if (between(0, 1) == 0) {
      add_graphics(full, scale);
      return named(text("full graphics of ", full.name));
    }
    add_graphics({"", 300, 150}, scale);
    add_graphics({"", full.width * 3 / 4, full.height / 6}, scale);
    return named(text("a logo and a strap for ", full.name));
  }

 private:
  /// The standard's distributions differ between libraries.
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  const char* any_format() {
    return pick<const char*>({"NV12", "NV12", "NV12", "I420", "P010_10LE", "UYVY", "BGRA"});
  }

  Placed camera() {
    const char* format = between(0, 3) == 0 ? any_format() : made_.format;
    return {format, pick({k1080p, k1080p, k720p})};
  }

  void add_camera(int column, int row, int cells, int side, int gap) {
    const int width = made_.size.width / side;
    const int height = made_.size.height / side;
    Placed layer = camera();
    layer.x = column * width + gap;
    layer.y = row * height + gap;
    layer.drawn = {"", cells * width - 2 * gap, cells * height - 2 * gap};
    made_.layers.push_back(layer);
  }

  void place(Placed layer, int percent) {
    layer.drawn = {"", made_.size.width * percent / 100, made_.size.height * percent / 100};
    add_anywhere(layer);
  }

  void add_graphics(const Size& size, double scale) {
    const Size drawn{"", static_cast<int>(size.width * scale),
                     static_cast<int>(size.height * scale)};
    add_anywhere({pick<const char*>({"RGBA", "BGRA"}), size, 0, 0, drawn});
  }

  void add_anywhere(Placed layer) {
    layer.x = between(0, made_.size.width - layer.drawn.width);
    layer.y = between(0, made_.size.height - layer.drawn.height);
    made_.layers.push_back(layer);
  }

  Composition named(const std::string& layout) {
    made_.name = text(made_.format, " ", made_.size.name, ", ", layout);
    return made_;
  }

  std::mt19937& random_;
  Composition made_;
};

}  // namespace

std::vector<Composition> fixed_compositions() {
  const Placed inset{"NV12", k1080p, 1240, 680, {"", 640, 360}};
  const Placed logo{"RGBA", {"", 512, 256}, 64, 64};
  const Placed doubled{"RGBA", k1080p, 0, 0, k4k};
  const Placed lower_third{"RGBA", {"", 3000, 300}, 420, 1760};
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
  };
}

std::vector<Composition> drawn_compositions(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Composition> all;
  for (const auto layout :
       {&Director::grid, &Director::one_large, &Director::insets, &Director::squeeze_back,
        &Director::dissolve, &Director::key, &Director::graphics}) {
    for (int i = 0; i < 2; ++i) {
      Composition& made = all.emplace_back((Director(random).*layout)());
      made.name = text(all.size(), ". ", made.name);
    }
  }
  return all;
}

}  // namespace bench
