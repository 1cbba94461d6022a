// Reading one stream's buffers into windows.
#pragma once

#include <functional>
#include <memory>

#include "base/meter/sampling.h"
#include "base/meter/window.h"
#include "memory/reducer.h"

namespace cudaops {

/// What an analyser asks of the kernels, and how it reads their answer.
struct Reduction {
  Measure measure;
  Sampler sampler;
  double per_unit = 1;
  double floor = 0;  ///< In the domain's units.

  /// For `rows` rows of `columns` samples.
  Totals totals(const Tally& tally, std::uint64_t columns, std::uint64_t rows) const;
};

using ReductionFor = std::function<Reduction(const Sampling&)>;
using Report = std::function<void(const Window&)>;

class Reader {
 public:
  Reader(DeviceContext& device, Report report) : device_(device), report_(std::move(report)) {}
  virtual ~Reader() = default;

  /// Reports each window that the buffer completes, and returns the buffer's own figures.
  Window read(GstBuffer* buffer, const MeterSettings& settings);
  /// Reports the open window, if there is one.
  void close_window();
  /// Forgets the open window, and everything else that links the next buffer to the last.
  virtual void restart() { open_ = {}; }

 protected:
  virtual Window measure(GstBuffer* buffer, const MeterSettings& settings) = 0;

  DeviceContext& device() const { return device_; }
  Window& open_window() { return open_; }

 private:
  DeviceContext& device_;
  Report report_;
  Window open_;
  MeterScope scope_{};
};

std::unique_ptr<Reader> make_video_reader(GstCaps* caps, DeviceContext& device, Report report,
                                          ReductionFor reduction_for);
std::unique_ptr<Reader> make_audio_reader(GstCaps* caps, DeviceContext& device, Report report,
                                          ReductionFor reduction_for);

/// What the analysers take besides video.
CapsRef audio_caps();

}  // namespace cudaops
