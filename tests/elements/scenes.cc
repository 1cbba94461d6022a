#include "elements/scenes.h"

namespace test {
namespace {

void expect_same_padding_byte(const Picture& input, const Picture& output) {
  if (input.has_alpha() || input.info().finfo->pixel_stride[0] != 4) return;
  const guint* offsets = input.info().finfo->poffset;
  const std::size_t from_red = 6 - offsets[0] - offsets[1] - offsets[2] - std::size_t{offsets[0]};
  for (int i = 0; i < input.width() * input.height(); ++i) {
    const std::size_t address = input.address(0, i % input.width(), i / input.width()) + from_red;
    EXPECT_EQ(int{output.bytes()[address]}, input.bytes()[address]);
  }
}

}  // namespace

Where random_place(Random& random, const Picture& picture) {
  return random.one_in(2) && fits_cuda_memory(picture) ? Where::kCuda : Where::kSystem;
}

void check_scene(Random& random, const std::string& element, const Picture& main,
                 const reference::Expected& expected, int repeats,
                 const std::function<void(Rig&, Where)>& set_up) {
  const Note note(element + " on " + main.caps());
  const auto render = [&](const std::string& extra) {
    Rig rig(element + extra);
    const Where where = random_place(random, main);
    set_up(rig, where);
    Picture first = rig.run(main, where, random.one_in(2));
    for (int i = 0; i < repeats; ++i)
      EXPECT(rig.run(main, where, i % 2 == 0).bytes() == first.bytes(), "a held frame changes");
    return first;
  };
  // Later scenes must not depend on how many targets this processor has.
  const int next_seed = random.between(0, INT32_MAX);
  on_each_target([&] {
    const Picture result = render("");
    const auto wrong = mismatch(expected, main, result);
    EXPECT(!wrong, *wrong);
    expect_same_padding_byte(main, result);
    if (on_cuda()) EXPECT(result.bytes() == render(" backend=cpu").bytes(), "the back ends differ");
  });
  random.reseed(next_seed);
}

reference::Layer random_layer(Random& random, const Picture& main, bool plain,
                              const std::string& format) {
  const bool covers = random.one_in(3);
  const int width = covers ? main.width() : random_width(random);
  reference::Layer layer{
      random_picture(random, format, width, covers ? main.height() : random.between(1, 14))};
  if (!covers) {
    layer.x = random.between(-width, main.width());
    layer.y = random.between(-layer.picture.height(), main.height());
  }
  if (random.one_in(2)) layer.x &= ~1;
  if (random.one_in(2)) layer.y &= ~1;
  if (random.one_in(40)) layer.x = random.pick<int>({INT32_MIN, INT32_MAX});
  if (random.one_in(40)) layer.y = random.pick<int>({INT32_MIN, INT32_MAX});
  if (random.one_in(3)) layer.alpha = random.pick<double>({0, 0.5, 0.999, random.real(0, 1)});
  layer.zorder = random.between(0, 3);
  if (random.one_in(3)) layer.mode = random.pick<std::string>({"straight", "premultiplied"});
  if (plain) return layer;

  if (random.one_in(8)) layer.mode = "matte";
  if (random.one_in(2)) layer.op = random.pick(reference::operator_names());
  if (random.one_in(6)) layer.width = random_width(random);
  if (random.one_in(6)) layer.height = random.between(1, 25);
  return layer;
}

std::string properties_of(const reference::Layer& layer) {
  return text("xpos=", layer.x, " ypos=", layer.y, " width=", layer.width, " height=", layer.height,
              " alpha=", layer.alpha, " zorder=", layer.zorder, " operator=", layer.op,
              " alpha-mode=", layer.mode, " crop-left=", layer.crop[0],
              " crop-right=", layer.crop[1], " crop-top=", layer.crop[2],
              " crop-bottom=", layer.crop[3], layer.tag.empty() ? "" : " anchor=top-left",
              " key-color=", layer.key.colour, " key-similarity=", layer.key.similarity,
              " key-blend=", layer.key.blend, " key-spill=", layer.key.spill,
              " convert-color=", layer.convert, " method=", layer.method);
}

void add_layers(Random& random, Rig& rig, const std::vector<reference::Layer>& layers) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const reference::Layer& layer = layers[i];
    const Where where = random_place(random, layer.picture);
    if (!layer.tag.empty())
      rig.set_orientation(caps_of(layer.picture, where), layer.tag, text("layer_", i));
    rig.still(text("layer_", i), layer.picture, properties_of(layer), where);
  }
}

void check_composite(Random& random, const Picture& main,
                     const std::vector<reference::Layer>& layers,
                     const reference::CompositeOptions& options, int repeats) {
  std::string scene;
  for (const auto& layer : layers)
    scene += "\n    " + layer.picture.caps() + " " + layer.tag + " " + properties_of(layer);
  const Note note(text("on ", options.tag, ", layers:", scene));
  check_scene(random,
              text("cudaalphacomp operator=", options.op, " input-alpha-mode=", options.input_mode,
                   " output-alpha-mode=", options.output_mode,
                   " graphics-white=", layers.empty() ? 203 : layers[0].grading.white),
              main, reference::composite(main, layers, options), repeats,
              [&](Rig& rig, Where where) {
                add_layers(random, rig, layers);
                rig.set_orientation(caps_of(main, where), options.tag);
              });
}

void check_multiply(Random& random, const Picture& main, const Picture* mask,
                    const reference::MultiplyOptions& options, int repeats) {
  const Note note(mask != nullptr ? text("mask ", mask->caps(), " channel=", options.channel,
                                         " on ", options.upright_on)
                                  : "no mask");
  check_scene(random,
              text("cudamulscale gain=", options.gain, " multiply-alpha=", options.multiply_alpha,
                   " rounding=", options.truncate ? "truncate" : "nearest"),
              main, reference::multiply(main, mask, options), repeats, [&](Rig& rig, Where where) {
                if (mask != nullptr)
                  rig.still("mask", *mask,
                            text("channel=", options.channel,
                                 " upright=", options.upright_on != "rotate-0"),
                            random_place(random, *mask));
                rig.set_orientation(caps_of(main, where), options.upright_on);
              });
}

Picture random_main(Random& random) {
  const std::string format = random_format(random);
  const int width = random_width(random);
  return random_picture(random, format, width, random.between(1, 14));
}

std::string video_format(Random& random) {
  if (random.one_in(5)) return random_format(random);
  return random.pick<std::string>({"NV12", "NV12", "NV21", "I420", "YV12", "P010_10LE", "I420_10LE",
                                   "Y444", "NV16", "RGBA", "BGRx"});
}

int source_side(Random& random, int drawn, int most) {
  const auto ratio = random.pick<double>(
      {0.5, 1, 2, 3, 4, random.real(0, 1), random.real(1, 5), random.real(5, 20), 100});
  return std::clamp(static_cast<int>(drawn * ratio), 1, most);
}

}  // namespace test
