#include "reference/pixels.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <sstream>

namespace reference {
namespace {

double tolerance_of(const Picture& main, bool scaled, bool demanding) {
  if (main.depth() < 16) return 0.51;
  return demanding || scaled ? 1 : 0.55;
}

Colour times(Colour colour, double factor) {
  for (int c = 0; c < 3; ++c) colour[c] *= factor;
  return colour;
}

double unit(double value) { return std::clamp(value, 0.0, 1.0); }

double hard_light(double b, double s) { return s <= 0.5 ? 2 * b * s : 1 - 2 * (1 - b) * (1 - s); }

double soft_light(double b, double s) {
  if (s <= 0.5) return b - (1 - 2 * s) * b * (1 - b);
  return b + (2 * s - 1) * ((b <= 0.25 ? ((16 * b - 12) * b + 4) * b : std::sqrt(b)) - b);
}

const std::map<std::string, double (*)(double b, double s)> kBlends{
    {"multiply", [](double b, double s) { return b * s; }},
    {"screen", [](double b, double s) { return b + s - b * s; }},
    {"overlay", [](double b, double s) { return hard_light(s, b); }},
    {"darken", [](double b, double s) { return std::min(b, s); }},
    {"lighten", [](double b, double s) { return std::max(b, s); }},
    {"color-dodge", [](double b, double s) { return b == 0 ? 0 : std::min(1.0, b / (1 - s)); }},
    {"color-burn", [](double b, double s) { return b == 1 ? 1 : 1 - std::min(1.0, (1 - b) / s); }},
    {"hard-light", hard_light},
    {"soft-light", soft_light},
    {"difference", [](double b, double s) { return std::abs(b - s); }},
    {"exclusion", [](double b, double s) { return b + s - 2 * b * s; }},
};

std::pair<double, double> factors(const std::string& op, double a, double b) {
  if (op == "in") return {b, 0};
  if (op == "out") return {1 - b, 0};
  if (op == "atop") return {b, 1 - a};
  if (op == "xor") return {1 - b, 1 - a};
  if (op == "plus") return {1, 1};
  if (op == "premul" || op == "source") return {1, 0};
  if (op == "clear") return {0, 0};
  if (op == "dest-over") return {1 - b, 1};
  if (op == "dest-in") return {0, a};
  if (op == "dest-out") return {0, 1 - a};
  if (op == "dest-atop") return {1 - b, a};
  return {1, 1 - a};
}

/// Doubles cannot tell an alpha this small from the rounding of 1 - (a + (1 - a)).
bool is_doubtful(double alpha) { return alpha != 0 && std::abs(alpha) < 1e-13; }

void apply(const std::string& op, Colour src, ExpectedPixel& pixel) {
  Colour& dst = pixel.colour;
  const double a = src[3];
  const double b = dst[3];
  const auto blend = kBlends.find(op);
  const bool blends = blend != kBlends.end();
  if (src == Colour{} && (op == "over" || blends)) return;
  pixel.left_alone = false;

  for (int c = 0; blends && c < 3; ++c) {
    const double s = a > 0 ? unit(src[c] / a) : 0;
    src[c] = (1 - b) * src[c] + a * b * blend->second(b > 0 ? unit(dst[c] / b) : 0, s);
    const double divisor = op == "color-dodge" ? 1 - s : s;
    if (op.starts_with("color-") && divisor < 1.0 / 16) pixel.colour_is_bounded = false;
  }
  const auto [fa, fb] = factors(op, a, b);
  for (int c = 0; c < 4; ++c) dst[c] = fa * src[c] + fb * dst[c];
  dst[3] = std::min(dst[3], 1.0);
}

/// A colour's angle and length, where red, green and blue pull 120 degrees apart.
std::complex<double> hue_of(const Colour& rgb) {
  constexpr double kThird = 2 * std::numbers::pi / 3;
  return rgb[0] + rgb[1] * std::polar(1.0, kThird) + rgb[2] * std::polar(1.0, -kThird);
}

/// Straight colour in and out.
Colour keyed(Colour colour, const Key& key) {
  const unsigned code = key.colour == 0x00FF00   ? 0x649664
                        : key.colour == 0x0000FF ? 0x646496
                                                 : key.colour;
  const auto byte = [&](int n) { return (code >> 8 * n & 255) / 255.0; };
  const Colour screen{byte(2), byte(1), byte(0)};
  const auto [least, most] = std::minmax({screen[0], screen[1], screen[2]});
  double distance = 0;
  if (std::lround(255 * (most - least)) < 32) {
    for (int c = 0; c < 3; ++c)
      distance = std::max(distance, 3.4 * std::abs(unit(colour[c]) - screen[c]));
  } else {
    const std::complex<double> ratio = hue_of(colour) / hue_of(screen);
    const double excess = ratio.real() - std::abs(ratio.imag()) / std::numbers::sqrt3;
    const double brightness = std::max(
        {std::max({colour[0], colour[1], colour[2]}) / most, 0.45, 1 - 4 * key.similarity});
    distance = 0.4 * (1 - excess / brightness);
    for (int c = 0; c < 3; ++c)
      colour[c] -= key.spill * std::max(excess, 0.0) * (screen[c] - least);
  }
  colour[3] *= unit((distance - key.similarity) / key.blend);
  return colour;
}

bool is_converted(const Layer& layer, const Picture& main) {
  return layer.convert != "never" &&
         (differs_in_transfer(layer.picture, main) ||
          (layer.convert == "always" && differs_in_primaries(layer.picture, main)));
}

View premultiplied(const Layer& layer, const Picture& main, bool straight) {
  const Picture& picture = layer.picture;
  const auto at = [&, straight](int x, int y) {
    Colour colour = read(picture, x, y);
    if (layer.mode == "matte")
      return Colour{0, 0, 0,
                    unit(picture.is_yuv() ? normalized(picture, 0, x, y) : bt709_luma(colour))};
    const bool is_keyed = layer.mode == "chroma-key";
    if (is_keyed) colour = keyed(colour, layer.key);
    if (is_converted(layer, main)) {
      if (!straight && !is_keyed) colour = times(colour, colour[3] > 0 ? 1 / colour[3] : 0);
      return times(convert(colour, picture, main, layer.grading), colour[3]);
    }
    return straight || is_keyed ? times(colour, colour[3]) : colour;
  };
  return {picture.width(), picture.height(), at};
}

bool is_straight(const std::string& mode, bool by_default) {
  return mode == "auto" ? by_default : mode == "straight";
}

/// Each stored row of the main stream takes the layer's stored rows of the same field.
std::optional<Fields> fields_of(const Picture& main, const std::string& main_tag,
                                const Layer& layer) {
  const Picture& own = layer.picture;
  if (!GST_VIDEO_INFO_IS_INTERLACED(&main.info()) || !GST_VIDEO_INFO_IS_INTERLACED(&own.info()) ||
      (!layer.tag.empty() && layer.tag != main_tag)) {
    return std::nullopt;
  }
  const std::string tag = layer.tag.empty() ? "rotate-0" : layer.tag;
  const int way = swaps_sides(tag) ? 0 : 1;
  const auto first_row = [&](int width, int height) {
    return seen_place(tag, 0, 0, width, height)[way];
  };
  const auto [left, right, top, bottom] = layer.crop;
  return Fields{way == 0,
                ((way == 0 ? layer.x : layer.y) ^ top ^ first_row(main.width(), main.height()) ^
                 first_row(own.width() - left - right, own.height() - top - bottom)) &
                    1};
}

/// Returns whether the layer was scaled.
bool lay(const Picture& main, const std::string& main_tag, const Layer& layer, std::string op,
         std::vector<ExpectedPixel>& pixels) {
  const bool straight = is_straight(layer.mode, !op.ends_with("-premul"));
  if (op.ends_with("-premul")) op.resize(op.size() - 7);
  View own = cropped(premultiplied(layer, main, straight), layer.crop);
  if (own.width <= 0 || own.height <= 0) return false;
  if (!layer.tag.empty()) own = as_seen(own, layer.tag);
  const auto kept_in_shape = [](int length, int other, int other_own) {
    return other == 0
               ? length
               : std::max(1, static_cast<int>(std::lround(1.0 * length * other / other_own)));
  };
  const int width =
      layer.width != 0 ? layer.width : kept_in_shape(own.width, layer.height, own.height);
  const int height =
      layer.height != 0 ? layer.height : kept_in_shape(own.height, layer.width, own.width);
  const View drawn = resized(own, width, height, layer.method, fields_of(main, main_tag, layer));

  for (int i = 0; i < static_cast<int>(pixels.size()); ++i) {
    std::array place{i % main.width(), i / main.width()};
    if (!layer.tag.empty())
      place = seen_place(main_tag, place[0], place[1], main.width(), main.height());
    const std::int64_t x = std::int64_t{place[0]} - layer.x;
    const std::int64_t y = std::int64_t{place[1]} - layer.y;
    if (x < 0 || y < 0 || x >= width || y >= height) continue;
    Colour src = drawn.at(static_cast<int>(x), static_cast<int>(y));
    if (layer.method == "catrom" || layer.method == "lanczos") {
      // At an alpha of 0, rounding decides whether colour that has none is kept.
      if (std::abs(src[3]) < 1e-6 && src != Colour{}) pixels[i].colour_is_bounded = false;
      const double factor = src[3] < 0 ? 0 : 1 / std::max(src[3], 1.0);
      for (double& value : src) value *= factor;
    }
    for (double& value : src) value *= layer.alpha;
    apply(op, src, pixels[i]);
  }
  return width != own.width || height != own.height;
}

}  // namespace

const std::vector<std::string> kOperatorNames{
    "over",        "in",         "out",        "atop",        "xor",        "plus",
    "over-premul", "in-premul",  "out-premul", "atop-premul", "xor-premul", "plus-premul",
    "premul",      "source",     "clear",      "dest-over",   "dest-in",    "dest-out",
    "dest-atop",   "multiply",   "screen",     "overlay",     "darken",     "lighten",
    "color-dodge", "color-burn", "hard-light", "soft-light",  "difference", "exclusion"};

const std::vector<std::string>& operator_names() { return kOperatorNames; }

Expected composite(const Picture& main, std::vector<Layer> layers,
                   const CompositeOptions& options) {
  const bool straight_in =
      main.has_alpha() && is_straight(options.input_mode, !options.op.ends_with("-premul"));
  const bool straight_out =
      main.has_alpha() && is_straight(options.output_mode, straight_in && options.op != "premul");
  std::vector<ExpectedPixel> pixels;
  for (int i = 0; i < main.width() * main.height(); ++i) {
    const Colour colour = read(main, i % main.width(), i / main.width());
    pixels.push_back(
        {straight_in ? times(colour, colour[3]) : colour, straight_in == straight_out});
  }

  std::ranges::stable_sort(layers, {}, &Layer::zorder);
  bool scaled = false;
  bool demanding = layers.size() > 1;
  for (const Layer& layer : layers) {
    const std::string& op = layer.op == "inherit" ? options.op : layer.op;
    scaled |= lay(main, options.tag, layer, op, pixels);
    demanding |= op.starts_with("color-") || layer.mode == "chroma-key";
  }

  for (int i = 0; i < static_cast<int>(pixels.size()); ++i) {
    ExpectedPixel& pixel = pixels[i];
    const double alpha = pixel.colour[3];
    if (pixel.left_alone) {
      pixel.colour = read(main, i % main.width(), i / main.width());
    } else if (straight_out) {
      pixel.colour = times(pixel.colour, alpha > 0 ? 1 / alpha : 0);
      pixel.colour_is_bounded &= !is_doubtful(alpha);
    }
  }
  const bool converts =
      std::ranges::any_of(layers, [&](const Layer& layer) { return is_converted(layer, main); });
  return {pixels, converts ? conversion_tolerance(main) : tolerance_of(main, scaled, demanding)};
}

Expected multiply(const Picture& main, const Picture* mask, const MultiplyOptions& options) {
  const bool swaps = swaps_sides(options.upright_on);
  View drawn{swaps ? main.height() : main.width(), swaps ? main.width() : main.height(),
             [](int, int) {
               return Colour{1, 1, 1, 1};
             }};
  if (mask != nullptr) {
    const auto clipped = [&](int x, int y) {
      Colour colour = read(*mask, x, y);
      if (options.channel != "color")
        colour.fill(options.channel == "alpha" ? colour[3] : 1 - colour[3]);
      for (double& value : colour) value = unit(value);
      return colour;
    };
    drawn = resized({mask->width(), mask->height(), clipped}, drawn.width, drawn.height);
  }
  Expected expected;
  for (int i = 0; i < main.width() * main.height(); ++i) {
    const auto [x, y] = seen_place(options.upright_on, i % main.width(), i / main.width(),
                                   main.width(), main.height());
    Colour factor = drawn.at(x, y);
    if (mask != nullptr && mask->is_grey()) factor[3] = factor[0];
    if (!options.multiply_alpha || !main.has_alpha()) factor[3] = 1;
    factor = times(factor, options.gain);
    Colour colour = read(main, i % main.width(), i / main.width());
    for (int c = 0; c < 4; ++c) colour[c] *= factor[c];
    expected.pixels.push_back({colour, factor == Colour{1, 1, 1, 1}});
  }

  const bool scaled =
      mask != nullptr && (mask->width() != drawn.width || mask->height() != drawn.height);
  expected.tolerance = tolerance_of(main, scaled, options.gain > 8) + (options.truncate ? 0.5 : 0);
  const auto plain = [](const Picture* picture) {
    return picture == nullptr || (!picture->is_yuv() && picture->is_full_range());
  };
  if (options.gain == 1 && !scaled && plain(&main) && (plain(mask) || options.channel != "color")) {
    // The true value is a fraction whose denominator is below 2^29, so 1e-10 only undoes rounding.
    expected.exact = options.truncate
                         ? +[](double value) { return std::floor(value + 1e-10); }
                         : +[](double value) { return std::floor(value + 0.5 + 1e-10); };
  }
  return expected;
}

std::optional<std::string> mismatch(const Expected& expected, const Picture& input,
                                    const Picture& actual) {
  struct Sample {
    double sum = 0;
    int pixels = 0;
    bool left_alone = true;
    bool bounded = true;
  };
  const int width = input.width();
  std::vector<Sample> samples(input.bytes().size());
  for (int i = 0; i < width * input.height(); ++i) {
    const ExpectedPixel& pixel = expected.pixels[i];
    const Colour codes = encode(input, pixel.colour);
    for (int c = 0; c < input.components(); ++c) {
      Sample& sample = samples[input.address(c, i % width, i / width)];
      sample = {sample.sum + codes[c], sample.pixels + 1, sample.left_alone && pixel.left_alone,
                sample.bounded && (c == 3 || pixel.colour_is_bounded)};
    }
  }

  for (int i = 0; i < width * input.height() * input.components(); ++i) {
    const int c = i % input.components();
    const int x = i / input.components() % width;
    const int y = i / input.components() / width;
    const Sample& sample = samples[input.address(c, x, y)];
    const double wanted = std::clamp<double>(sample.sum / sample.pixels, 0, input.max_code());
    const int got = actual.code(c, x, y);
    bool right = !sample.bounded || std::abs(got - wanted) <= expected.tolerance;
    if (expected.exact != nullptr) right = got == expected.exact(wanted);
    if (sample.left_alone) right = actual.word(c, x, y) == input.word(c, x, y);
    if (right) continue;
    std::ostringstream report;
    report.precision(10);
    report << "component " << c << " at (" << x << ", " << y << ") is " << got << ", not " << wanted
           << (sample.left_alone ? " (left alone)" : "") << "; the input had "
           << input.code(c, x, y) << ", and the result's alpha is "
           << expected.pixels[y * width + x].colour[3];
    return report.str();
  }
  return std::nullopt;
}

}  // namespace reference
