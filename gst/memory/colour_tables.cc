#include "memory/colour_tables.h"

namespace cudaops {

const Conversion& ColourTables::conversion(DeviceContext& device, const ColourChange& change,
                                           double stops, int steps) {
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

}  // namespace cudaops
