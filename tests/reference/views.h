// Pictures as functions of a pixel's place, and the ways of cutting, turning and scaling them.
#pragma once

#include <functional>
#include <optional>

#include "reference/picture.h"

namespace reference {

struct View {
  int width;
  int height;
  std::function<Colour(int x, int y)> at;
};

/// Left, right, top and bottom.
View cropped(const View& view, const std::array<int, 4>& cuts);

/// For scaling each field apart: lines whose numbers add up with `parity` to an even one.
struct Fields {
  bool are_columns;
  int parity;
};

/// `method` is a nick of that property.
View resized(const View& view, int width, int height, const std::string& method = "bilinear2",
             std::optional<Fields> fields = {});

/// The values of the image-orientation tag.
const std::vector<std::string>& orientation_tags();

/// Where a viewer sees the pixel (x, y) of a stored picture of this size.
std::array<int, 2> seen_place(const std::string& tag, int x, int y, int width, int height);
bool swaps_sides(const std::string& tag);
View as_seen(const View& stored, const std::string& tag);

}  // namespace reference
