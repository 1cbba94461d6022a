// Random scenes against the reference.
#include "elements/scenes.h"

namespace test {
namespace {

TEST(any_layers_on_any_frame_are_within_bounds) {
  const std::vector<std::string> modes{"auto", "auto", "auto", "straight", "premultiplied"};
  for (int seed = 0; seed < rounds(900); ++seed) {
    Random random(seed);
    const Picture main = random_main(random);
    // Plain scenes are the ones that have kernels of their own.
    const bool plain = random.one_in(2);
    const auto shared_format =
        random.pick<std::string>({"RGBA", "BGRx", GST_VIDEO_INFO_NAME(&main.info())});
    const int count = random.one_in(60) ? 64 : random.pick<int>({0, 1, 1, 1, 1, 2, 3, 8, 9});
    std::vector<reference::Layer> layers;
    layers.reserve(count);
    for (int i = 0; i < count; ++i) {
      layers.push_back(
          random_layer(random, main, plain, plain ? shared_format : random_format(random)));
    }
    const std::string op = random.one_in(3) ? random.pick(reference::operator_names())
                                            : random.pick<std::string>({"over", "over-premul"});
    check_composite(random, main, layers, {op, random.pick(modes), random.pick(modes)});
  }
}

TEST(any_mask_on_any_frame_is_within_bounds) {
  for (int seed = 0; seed < rounds(900); ++seed) {
    Random random(seed);
    const Picture main = random_main(random);
    const auto format = random.pick<std::string>(
        {"GRAY8", GST_VIDEO_INFO_NAME(&main.info()), random_format(random)});
    const bool fits = !random.one_in(4);
    const int width = fits ? main.width() : random_width(random);
    const Picture mask =
        random_picture(random, format, width, fits ? main.height() : random.between(1, 30));
    const double gain =
        random.one_in(2) ? 1 : random.pick<double>({0, 0.3, 2, 8, 64, random.real(0, 8)});
    const Picture* used = random.one_in(8) ? nullptr : &mask;
    reference::MultiplyOptions options{gain, random.one_in(2), random.one_in(3)};
    if (mask.has_alpha() && random.one_in(2))
      options.channel = random.pick<std::string>({"alpha", "inverse-alpha"});
    check_multiply(random, main, used, options);
  }
}

TEST(scaled_layers_of_any_shape_are_within_bounds_new_or_held) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(seed);
    const std::string format = video_format(random);
    const int width = random.between(1, 300);
    const Picture main = random_picture(random, format, width, random.between(1, 10));
    std::vector<reference::Layer> layers;
    for (int count = random.pick<int>({1, 1, 2, 3, 10}); count > 0; --count) {
      const int across = random.between(1, random.one_in(3) ? 8 : width + 40);
      const int down = random.between(1, main.height() + 2);
      const std::string own = video_format(random);
      const int own_width = source_side(random, across, 1500);
      reference::Layer layer{random_picture(random, own, own_width, source_side(random, down, 24))};
      layer.width = across;
      layer.height = down;
      layer.x = random.between(-across / 3, std::max(width - across / 2, 0));
      layer.y = random.between(-down / 3, std::max(main.height() - down, 0));
      if (random.one_in(4)) layer.alpha = random.real(0, 1);
      if (random.one_in(6)) layer.mode = random.pick<std::string>({"premultiplied", "matte"});
      if (random.one_in(2))
        layer.method =
            random.pick<std::string>({"nearest-neighbour", "bilinear", "catrom", "lanczos"});
      if (random.one_in(20)) layer.op = random.pick(reference::operator_names());
      layers.push_back(layer);
    }
    check_composite(random, main, layers, {}, kHeldRepeats);
  }
}

TEST(insets_with_rows_between_them_are_within_bounds) {
  for (int seed = 0; seed < rounds(120); ++seed) {
    Random random(seed);
    const std::string format = video_format(random);
    const int width = random.between(8, 70);
    const Picture main = random_picture(random, format, width, random.between(40, 90));
    std::vector<reference::Layer> layers;
    for (int count = random.between(1, 4); count > 0; --count) {
      const std::string own = random.one_in(3) ? "RGBA" : format;
      const int across = random.between(1, width);
      reference::Layer layer{random_picture(random, own, across, random.between(1, 12))};
      layer.x = random.between(0, width - across);
      layer.y = random.between(0, main.height() - 1);
      if (random.one_in(2)) layer.alpha = random.real(0, 1);
      layers.push_back(layer);
    }
    check_composite(random, main, layers, {});
  }
}

/// These are read as they are stored, where a span holds whole vectors.
std::string stored_format(Random& random) {
  return random.pick<std::string>(
      {"NV12", "NV21", "I420", "YV12", "NV16", "Y42B", "YUY2", "UYVY", "RGBA", "ABGR", "BGRx"});
}

Picture wide_main(Random& random) {
  const std::string format = random.one_in(8) ? "P010_10LE" : stored_format(random);
  const int width = random.one_in(2) ? 32 * random.between(1, 10) : random.between(257, 330);
  return random_picture(random, format, width, random.between(2, 6));
}

/// Most reach past both sides of the frame, from odd columns and rows as from even ones.
std::vector<reference::Layer> overlapping_layers(Random& random, const Picture& main, bool scaled) {
  std::vector<reference::Layer> layers;
  for (int count = random.between(1, 3); count > 0; --count) {
    const int across = main.width() + 3;
    const int down = main.height() + 3;
    const bool scales = scaled && !random.one_in(4);
    const std::string format = stored_format(random);
    const int width = scales ? source_side(random, across, 1500) : across;
    reference::Layer layer{
        random_picture(random, format, width, scales ? source_side(random, down, 20) : down)};
    layer.width = across;
    layer.height = down;
    layer.x = random.one_in(5) ? random.between(0, main.width()) : random.between(-3, 0);
    layer.y = random.between(-3, 1);
    if (random.one_in(2)) layer.alpha = random.pick<double>({0.5, random.real(0, 1)});
    if (random.one_in(4)) layer.mode = "premultiplied";
    layers.push_back(layer);
  }
  return layers;
}

TEST(wide_layers_on_top_of_each_other_are_within_bounds) {
  const std::vector<std::string> modes{"auto", "auto", "straight", "premultiplied"};
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(seed);
    const Picture main = wide_main(random);
    const auto layers = overlapping_layers(random, main, random.one_in(2));
    check_composite(random, main, layers, {"over", random.pick(modes), random.pick(modes)});
  }
}

/// Opaque, and of the frame's own format and colorimetry.
reference::Layer camera_on(Random& random, const Picture& main) {
  const int across = random.between(1, random.one_in(4) ? 8 : main.width() + 40);
  const int down = random.between(1, main.height() + 2);
  const bool scaled = !random.one_in(5);
  const int width = scaled ? source_side(random, across, 1500) : across;
  const int height = scaled ? source_side(random, down, 90) : down;
  const std::string colorimetry = main.caps().substr(main.caps().find("colorimetry"));
  reference::Layer layer{
      noise_in(random, GST_VIDEO_INFO_NAME(&main.info()), width, height, colorimetry)};
  layer.width = across;
  layer.height = down;
  layer.x = random.between(-across / 3, std::max(main.width() - across / 2, 0));
  layer.y = random.between(-down / 3, std::max(main.height() - down / 2, 0));
  if (random.one_in(2)) layer.x &= ~1;
  if (random.one_in(2)) layer.y &= ~1;
  if (random.one_in(3))
    layer.method = random.pick<std::string>({"nearest-neighbour", "bilinear", "catrom", "lanczos"});
  return layer;
}

TEST(cameras_are_within_bounds_at_their_edges_and_under_each_other_and_labels) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(seed);
    const std::string format = video_format(random);
    const int width = random.between(1, 330);
    const Picture main = random_picture(random, format, width, random.between(1, 40));
    std::vector<reference::Layer> layers;
    for (int count = random.pick<int>({1, 1, 2, 3, 4, 14}); count > 0; --count) {
      layers.push_back(random.one_in(4) ? random_layer(random, main, random.one_in(2), "RGBA")
                                        : camera_on(random, main));
      layers.back().zorder = 0;
    }
    check_composite(random, main, layers, {}, kHeldRepeats);
  }
}

// Each kind of operator takes the layers below it to another kernel.
TEST(a_clear_layer_on_top_changes_no_byte) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    const Note note(text("seed ", seed));
    Random random(seed);
    const Picture main = wide_main(random);
    auto layers = random.one_in(2) ? overlapping_layers(random, main, random.one_in(2))
                                   : std::vector{camera_on(random, main)};
    if (random.one_in(4)) layers[0].alpha = 0.5;
    layers.push_back({Picture("RGBA", main.width(), main.height()).fill({0, 0, 0, 0})});
    layers.back().op = random.pick<std::string>({"over", "multiply"});
    const auto render = [&](std::size_t count) {
      Rig rig("cudaalphacomp");
      for (std::size_t i = 0; i < count; ++i)
        rig.still(text("layer_", i), layers[i].picture, properties_of(layers[i]));
      return rig.run(main, Where::kSystem, seed % 2 == 0).bytes();
    };
    on_each_target([&] { EXPECT(render(layers.size() - 1) == render(layers.size())); });
  }
}

TEST(a_steep_or_lopsided_scaling_of_a_large_layer_is_within_bounds) {
  Random random(0);
  const Picture main = noise_in(random, "NV12", 4, 300, "");
  for (const char* format : {"NV12", "RGBA"}) {
    check_composite(random, main, {{noise_in(random, format, 1100, 1000, ""), 1, 7, 3, 2}}, {});
    check_composite(random, main, {{noise_in(random, format, 16000, 2, ""), 2, 0, 1, 280}}, {});
  }
}

TEST(scaled_masks_of_any_shape_are_within_bounds_new_or_held) {
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    const std::string format = video_format(random);
    const int width = random.between(1, random.one_in(3) ? 8 : 300);
    const Picture main = random_picture(random, format, width, random.between(1, 10));
    const auto own = random.pick<std::string>({"GRAY8", "RGBA", video_format(random)});
    const int own_width = source_side(random, width, 1500);
    const Picture mask =
        random_picture(random, own, own_width, source_side(random, main.height(), 24));
    reference::MultiplyOptions options{random.one_in(2) ? 1 : random.real(0, 4), random.one_in(2)};
    if (mask.has_alpha() && random.one_in(3)) options.channel = "inverse-alpha";
    check_multiply(random, main, &mask, options, kHeldRepeats);
  }
}

TEST(graphics_and_masks_enlarged_both_ways_are_within_bounds) {
  Random random(1);
  for (int round = 0; round < rounds(2); ++round) {
    for (const char* format : {"NV12", "I420", "P010_10LE", "RGBA"}) {
      const Picture main =
          noise_in(random, format, random.between(260, 400), random.between(9, 20), "");
      const auto smaller = [&](const char* own) {
        const int width = random.between(20, main.width() - 1);
        return noise_in(random, own, width, random.between(2, main.height() - 1), "");
      };
      reference::Layer layer{smaller("RGBA")};
      layer.width = main.width();
      layer.height = main.height();
      layer.x = random.between(-1, 1);
      layer.y = random.between(-1, 1);
      check_composite(random, main, {layer}, {});
      for (const char* own : {"GRAY8", "RGBA", "NV12"}) {
        const Picture mask = smaller(own);
        check_multiply(random, main, &mask, {random.real(0.5, 2)});
      }
    }
  }
}

TEST(a_frame_is_kept_whole_far_from_its_layers_and_hidden_under_opaque_ones) {
  Random random(0);
  for (const char* format : {"NV12", "I420", "P010_10LE", "BGRx"}) {
    for (const int width : {512, 531}) {
      const Picture main = random_picture(random, format, width, 107);
      const Picture camera = random_picture(random, "NV12", 400, 50);
      const Picture logo = random_picture(random, "RGBA", 30, 20);
      check_composite(random, main, {{logo, 5, 40, 45, 25}}, {}, 1);
      check_composite(random, main, {{logo, 290, 70}, {camera, 201, 65, 290, 21}, {logo, 300, 80}},
                      {}, 1);
    }
  }
}

TEST(every_format_serves_as_frame_layer_and_mask) {
  Random random(0);
  for (const std::string& format : all_formats()) {
    const Picture main = random_picture(random, format, 43, 6);
    const Picture other = random_picture(random, format, 43, 6);
    check_multiply(random, main, &other, {});
    check_composite(random, main, {{other, 3, -1, 0, 0, 0.7}, {other, -2, 1, 19, 9}}, {});
  }
}

TEST(every_pair_of_bytes_is_exact_in_both_roundings) {
  Random random(0);
  Picture mask("GRAY8", 256, 256);
  for (int i = 0; i < 65536; ++i) mask.set_code(0, i % 256, i / 256, i / 256);
  for (const char* format : {"GRAY8", "BGRA"}) {
    Picture main(format, 256, 256);
    for (int i = 0; i < 65536; ++i) main.set_pixel(i % 256, i / 256, std::vector(4, i % 256));
    for (const bool truncate : {false, true})
      check_multiply(random, main, &mask, {1, true, truncate});
  }
}

TEST(a_frame_large_enough_for_threads_and_piecewise_transfers_is_right) {
  Random random(0);
  for (const char* format : {"RGBA64_LE", "I420"}) {
    const Picture main = random_picture(random, format, 1403, 801);
    const reference::Layer logo{random_picture(random, "RGBA", 333, 222), 100, -7, 900};
    const auto render = [&](const std::string& threads) {
      Rig rig("cudaalphacomp output-alpha-mode=premultiplied n-threads=" + threads);
      rig.still("layer_0", logo.picture, properties_of(logo));
      return rig.run(main, Where::kSystem, threads == "1");
    };
    const Picture result = render("7");
    const auto wrong = mismatch(
        reference::composite(main, {logo}, {"over", "auto", "premultiplied"}), main, result);
    EXPECT(!wrong, *wrong);
    EXPECT(result.bytes() == render("1").bytes());
  }
}

TEST(a_camera_large_enough_for_threads_is_right) {
  Random random(0);
  const Picture main = noise_in(random, "I420", 1003, 601, "colorimetry=bt709");
  const reference::Layer inset{noise_in(random, "I420", 1280, 720, "colorimetry=bt709"), 41, 37,
                               801, 451};
  Rig rig("cudaalphacomp n-threads=7");
  rig.still("layer_0", inset.picture, properties_of(inset));
  const auto wrong =
      mismatch(reference::composite(main, {inset}, {}), main, rig.run(main, Where::kSystem, false));
  EXPECT(!wrong, *wrong);
}

}  // namespace
}  // namespace test
