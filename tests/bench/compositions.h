// Compositions as people make them.
#pragma once

#include "bench/rows.h"

namespace bench {

struct Placed {
  const char* format;
  Size size;
  int x = 0;
  int y = 0;
  Size drawn = size;
  double alpha = 1;
  bool is_keyed = false;  ///< The peers have no key, and draw it at half alpha.
};

struct Composition {
  std::string name;
  const char* format;
  Size size;
  std::vector<Placed> layers;
};

/// Always the same ones.
std::vector<Composition> fixed_compositions();

/// Two of each layout, with formats, sizes and places that the seed draws.
std::vector<Composition> drawn_compositions(unsigned seed);

}  // namespace bench
