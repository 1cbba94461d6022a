// The tables of a colour conversion, in a device's memory.
#pragma once

#include <optional>

#include "core/colour.h"
#include "memory/device_context.h"

namespace cudaops {

class ColourTables {
 public:
  /// With `steps` exposures, from `stops` up. Tables are made again only if an argument changes.
  const Conversion& conversion(DeviceContext& device, const ColourChange& change, double stops = 0,
                               int steps = 1);
  bool is_for(const ColourChange& change) const { return change_ == change; }

 private:
  std::optional<ColourChange> change_;
  double stops_ = 0;
  int steps_ = 0;
  Conversion conversion_{};
  Scratch curves_;
  Scratch exposures_;
};

}  // namespace cudaops
