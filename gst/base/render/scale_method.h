// ScaleMethod, as the type of a property.
#pragma once

#include "base/render/filter_taps.h"
#include "support/properties.h"

namespace cudaops {

inline GType scale_method_get_type() {
  static const GType type = [] {
    std::vector<Choice> choices;
    choices.reserve(kScaleFilters.size());
    for (const ScaleFilter& filter : kScaleFilters)
      choices.push_back({filter.name, filter.description});
    return register_enum("GstCudaOpsScaleMethod", choices);
  }();
  return type;
}

}  // namespace cudaops
