// The figures of each frame, and the copy of the last frame that they are compared with.
#pragma once

#include <tuple>

#include "base/meter/sampling.h"
#include "base/meter/window.h"
#include "elements/stats/metrics.h"
#include "elements/stats/settings.h"
#include "memory/reducer.h"

namespace cudaops {

/// Lasts as long as the caps and the device do.
class StatisticsPass {
 public:
  StatisticsPass(DeviceContext& device, const VideoStream& video)
      : device_(device), video_(video) {}

  /// Fills in the frame's cells and moments. Its light levels are its own. The result lasts
  /// until the next call.
  FrameMetrics& run(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                    const StatsSettings& settings, Window& frame);
  /// The next frame has none before it.
  void forget() { previous_.reset(); }

 private:
  /// How signals stand to the domains.
  struct Scale {
    double black;
    double span;
    double zero;  ///< In values, as is the next.
    double per_unit;
  };

  Scale choose_quantizer(const MeterScope& scope, StatisticsArgs& args);
  /// Returns the one that gets this frame.
  int choose_planes(StatisticsArgs& args);
  static void read_sums(const StatisticsArgs& args, const std::uint64_t* sums, const Scale& scale,
                        Window& frame);
  void lay_out(const Thumbnail& thumbnail);
  void read_thumbnail(const StatisticsOutput& output, const Scale& scale);

  DeviceContext& device_;
  const VideoStream& video_;
  std::tuple<MeterComponent, Domain, Rect> sampled_;
  HeldSampling linear_;
  const float* light_table_ = nullptr;
  Scratch light_memory_;
  Scratch staging_;
  Scratch scratch_;
  std::size_t cleared_bytes_ = 0;
  Results output_;
  std::array<Scratch, 2> planes_;
  int kept_bytes_ = 0;
  std::optional<int> previous_;  ///< Which of those holds it.
  FrameMetrics metrics_;
  /// A small region has fewer cells, and each then stands for several.
  std::array<int, Thumbnail::kCells> sources_{};
  CellFigures per_pixel_{};
};

}  // namespace cudaops
