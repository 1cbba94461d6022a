// How each image is to be scaled, with the filter's tables in the device's memory.
#pragma once

#include <optional>

#include "base/render/stages.h"
#include "base/render/triangle_filter.h"

namespace cudaops {

/// The view of an image halfway, with only one side scaled, where a single pass would cost more
/// than its pixels in and out. It goes by sizes alone, so that both back ends round alike.
std::optional<View> halfway(const Staged& staged, const View& view);

class Scalings {
 public:
  void begin_frame() { filters_.begin_frame(); }

  /// Valid for this frame. `is_only_pass` allows Scaling::Kind::kCodes. A stamp's chroma taps have
  /// an output for each chroma sample of the frame, not for each pixel.
  Scaling of(DeviceContext& device, const Staged& staged, const View& view, bool is_only_pass);

 private:
  struct Filter {
    Axis axis{};
    TapTable table;
    Taps taps;
    Scratch memory;
  };

  const Filter& filter(DeviceContext& device, const Axis& axis);

  Shelf<Filter> filters_;
};

}  // namespace cudaops
