// Multiplying and compositing in double precision, straight from their definitions.
#pragma once

#include <optional>

#include "reference/colour.h"
#include "reference/views.h"

namespace reference {

struct ExpectedPixel {
  Colour colour;
  bool left_alone = false;
  bool colour_is_bounded = true;
};

struct Expected {
  std::vector<ExpectedPixel> pixels;
  double tolerance = 0.51;  ///< In codes.
  /// Set where the result must be exactly this rounding of the real value.
  double (*exact)(double) = nullptr;
};

/// Describes the first sample of `actual` that is out of bounds; nothing if there is none.
std::optional<std::string> mismatch(const Expected& expected, const Picture& input,
                                    const Picture& actual);

struct MultiplyOptions {
  double gain = 1;
  bool multiply_alpha = false;
  bool truncate = false;
  std::string channel = "color";
  std::string upright_on = "rotate-0";  ///< The main stream's tag, for an upright mask.
};

Expected multiply(const Picture& main, const Picture* mask, const MultiplyOptions& options);

struct Key {
  unsigned colour = 0x00FF00;
  double similarity = 0.15;
  double blend = 0.15;
  double spill = 1;
};

/// Operators and modes go by the nicks of the element's properties.
struct Layer {
  Picture picture;
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  double alpha = 1;
  unsigned zorder = 0;
  std::string op = "inherit";
  std::string mode = "auto";
  std::array<int, 4> crop{};  ///< Left, right, top and bottom.
  /// An image-orientation tag. With one, the layer is anchored top left, and is placed as it is
  /// seen.
  std::string tag;
  Key key;
  std::string convert = "never";
  Grading grading;
  std::string method = "bilinear2";
};

struct CompositeOptions {
  std::string op = "over";
  std::string input_mode = "auto";
  std::string output_mode = "auto";
  std::string tag = "rotate-0";
};

Expected composite(const Picture& main, std::vector<Layer> layers, const CompositeOptions& options);

const std::vector<std::string>& operator_names();

}  // namespace reference
