// The base of the analysers: buffers pass untouched, and figures go to the bus, a file or a meta.
#pragma once

#include "base/filter.h"
#include "base/meter/log.h"
#include "base/meter/reader.h"

namespace cudaops {

class Meter : public Filter {
 public:
  /// Both names must be static. The meta must have been registered with add_meter_pads().
  Meter(GstElement* element, const char* message_name, const char* meta_name);

  static GType type();

  void observe(GstEvent* event) override;
  bool reads_crop_meta() const override { return true; }

 protected:
  const Guarded<MeterSettings>& meter_settings() const { return settings_; }

  virtual std::unique_ptr<Reader> make_reader(GstCaps* caps, Report report) = 0;
  /// Adds the fields that come between the times and the stamp.
  virtual void describe(const Window& window, GstStructure* message) const = 0;

  /// The fields that every message begins with.
  static void set_times(GstStructure* message, const Times& times, GstClockTime duration);
  void add_stamp(GstStructure* message, gint64 microseconds) const;

  void start() override { log_.start(settings_.get()); }
  void conclude() override { reader_->close_window(); }
  void stop() override { log_.stop(); }

 private:
  static void init_class(void* klass);

  void configure(GstCaps* caps) override;
  void unconfigure() override { reader_.reset(); }
  BufferRef process(BufferRef buffer) override;

  void fill(GstStructure* message, const Window& window, bool stamp) const;
  void report(const Window& window);

  const char* message_name_;
  const char* meta_name_;
  Guarded<MeterSettings> settings_;
  Log log_;
  std::unique_ptr<Reader> reader_;
};

/// A meter of one reduction, of video or audio.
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
  std::unique_ptr<Reader> make_reader(GstCaps* caps, Report report) final;
  void describe(const Window& window, GstStructure* message) const final;
};

/// Sets a field to a GValueArray of `count` doubles.
void set_array(GstStructure* message, const char* name, std::size_t count,
               const std::function<double(std::size_t)>& item);

/// Adds the always pads, and registers the element's meta.
void add_meter_pads(void* element_class, const char* meta_name, bool takes_audio = true);

}  // namespace cudaops
