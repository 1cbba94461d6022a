// The figures of each frame, and the copy of the last frame that they are compared with.
#pragma once

#include "base/meter/sampling.h"
#include "base/meter/window.h"
#include "elements/stats/metrics.h"
#include "memory/results.h"

namespace cudaops {

struct SurveySettings {
  double dark_level;
  double bright_level;
  int bins;
  bool light_levels;
};

/// Lasts as long as the caps and the device do.
class Surveyor {
 public:
  Surveyor(DeviceContext& device, const VideoStream& video) : device_(device), video_(video) {}

  /// Fills in the frame's cells and spread. Its light levels are its own. The result lasts
  /// until the next call.
  const FrameMetrics& survey(GstBuffer* buffer, const Subject& subject, const ZoneGrid& grid,
                             const SurveySettings& settings, Window& frame);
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

  Scale choose_signals(const Subject& subject, Signals& signals);
  /// Returns the one that gets this frame.
  int choose_planes(SurveyArgs& args);
  std::uint64_t* cleared_scratch(int count);
  static void read_figures(const SurveyArgs& args, const std::uint64_t* figures, const Scale& scale,
                           Window& frame);

  DeviceContext& device_;
  const VideoStream& video_;
  std::optional<Subject> subject_;
  HeldSampling linear_;
  const float* light_table_ = nullptr;
  Scratch light_memory_;
  Scratch staging_;
  Scratch scratch_;
  int cleared_ = 0;
  Results<std::uint64_t> figures_;
  std::array<Scratch, 2> planes_;
  int kept_bytes_ = 0;
  std::optional<int> previous_;  ///< Which of those holds it.
  std::array<std::uint64_t, Thumbnail::kCells> host_colours_{};
  MetricsReader metrics_;
};

}  // namespace cudaops
