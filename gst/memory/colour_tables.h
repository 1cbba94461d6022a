// The tables of a colour conversion, in a device's memory.
#pragma once

#include "core/colour.h"
#include "memory/device_context.h"

namespace cudaops {

class ColourTables {
 public:
  /// With `steps` exposures, from `stops` up. Tables are made again only if an argument changes.
  const Conversion& conversion(DeviceContext& device, const ColourChange& change, double stops = 0,
                               int steps = 1) {
    Conversion& made = conversion_.get(change, [&] {
      Conversion fresh = make_conversion(change);
      const ConversionCurves curves = make_curves(change);
      fresh.curves = curves_.hold(device, std::span(&curves, 1));
      return fresh;
    });
    made.exposures = exposed_.get({change, stops, steps}, [&] {
      std::vector<Exposure> exposures(steps);
      make_exposures(change, stops, exposures);
      return exposures_.hold(device, std::span<const Exposure>(exposures));
    });
    return made;
  }

 private:
  Memo<ColourChange, Conversion> conversion_;
  Memo<std::tuple<ColourChange, double, int>, const Exposure*> exposed_;
  Scratch curves_;
  Scratch exposures_;
};

}  // namespace cudaops
