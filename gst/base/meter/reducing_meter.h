// A meter of one reduction, of video or audio.
#pragma once

#include "base/meter/audio_samples.h"
#include "base/meter/meter.h"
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

class ReducingMeter : public Meter {
 public:
  using Meter::Meter;

 protected:
  virtual Reduction reduction_for(const Sampling& sampling) const = 0;
  /// Adds the fields that cover everything measured. `sample_rate` is 0 for video.
  virtual void describe_totals(const Totals& totals, int sample_rate,
                               GstStructure* message) const = 0;
  /// The one figure given for a zone or channel.
  virtual double headline(const Totals& totals) const = 0;

 private:
  void configure(GstCaps* caps) final;
  void unconfigure() final;
  void restart() final;
  Window measure(GstBuffer* buffer, const MeterSettings& settings) final;
  void measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                     Window& frame) final;
  void describe(const Window& window, GstStructure* message) const final;
  std::vector<Totals> measure_channels(Job& job, const Reduction& reduction, std::size_t first,
                                       std::size_t count);

  std::optional<Reducer> reducer_;
  Scratch staging_;
  HeldSampling sampling_;
  std::optional<AudioSamples> audio_;  ///< Empty for video.
  std::size_t open_frames_ = 0;
  GstClockTime next_timestamp_ = GST_CLOCK_TIME_NONE;
  bool has_last_frame_ = false;
};

}  // namespace cudaops
