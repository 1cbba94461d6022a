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
                               int steps = 1) {
    if (change != change_) {
      change_.reset();
      steps_ = 0;
      conversion_ = make_conversion(change);
      const ConversionCurves curves = make_curves(change);
      conversion_.curves = curves_.hold(device, std::span(&curves, 1));
      change_ = change;
    }
    if (stops != stops_ || steps != steps_) {
      steps_ = 0;
      std::vector<Exposure> exposures(steps);
      make_exposures(change, stops, exposures);
      conversion_.exposures = exposures_.hold(device, std::span<const Exposure>(exposures));
      stops_ = stops;
      steps_ = steps;
    }
    return conversion_;
  }

 private:
  std::optional<ColourChange> change_;
  double stops_ = 0;
  int steps_ = 0;
  Conversion conversion_{};
  Scratch curves_;
  Scratch exposures_;
};

}  // namespace cudaops
