// cudaresize's filters and siting in double precision, from the manual.
#pragma once

#include "reference/picture.h"

namespace reference {

/// Left, top, width and height.
using Region = std::array<int, 4>;

struct Resizing {
  std::string method = "catrom";
  Region crop{};
  std::string orientation = "rotate-0";  ///< As a tag says it.
  Region place{};
};

/// The unrounded, unclipped code of the sample of component c that covers pixel (x, y) of `result`,
/// and the alpha there. The code is NaN where two samples are equally near for nearest-neighbour.
std::array<double, 2> resized_code(const Picture& source, const Picture& result,
                                   const Resizing& resizing, int c, int x, int y);

/// The same for all of a pixel, as straight R'G'B'A.
Colour resized_colour(const Picture& source, const Picture& result, const Resizing& resizing, int x,
                      int y);

/// The unrounded first component of the frame that is made of the bottom field of the second of
/// three, where bottom fields come first.
double deinterlaced_code(const std::vector<Picture>& frames, int x, int y);

}  // namespace reference
