// The base of the analysers: buffers pass untouched, and their figures add up in windows, which go
// to the bus and to a file. A meta gets each buffer's own.
#pragma once

#include "base/filter.h"
#include "base/meter/log.h"
#include "base/meter/sampling.h"
#include "base/meter/window.h"

namespace cudaops {

class Meter : public Filter {
 public:
  /// Both names must be static. The meta must have been registered with add_meter_pads().
  Meter(GstElement* element, const char* message_name, const char* meta_name);

  static GType type();

  void observe(GstEvent* event) override;
  bool reads_crop_meta() const override { return true; }

 protected:
  /// Reports each window that the buffer completes, and returns the buffer's own figures. This one
  /// is for video.
  virtual Window measure(GstBuffer* buffer, const MeterSettings& settings);
  /// `frame` has its times, and an empty cell for each zone. The grid's region may be empty.
  virtual void measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                             Window& frame) = 0;
  /// Adds the fields that come between the times and the stamp.
  virtual void describe(const Window& window, GstStructure* message) const = 0;
  /// Forgets the open window, and everything else that links the next buffer to the last.
  virtual void restart();

  MeterSettings meter_settings() const { return settings_.get(); }
  /// With the size of the current frame, before any crop.
  const VideoStream& video() const { return video_; }
  /// What the frame's crop meta leaves of it.
  const Rect& picture() const { return picture_; }
  Window& open_window() { return open_; }
  /// Reports the open window, if there is one.
  void close_window();

  /// The fields that every message begins with.
  static void set_times(GstStructure* message, const Times& times, GstClockTime duration);
  void add_stamp(GstStructure* message, gint64 microseconds) const;

  void start() override { log_.start(settings_.get()); }
  void configure(GstCaps* caps) override;
  void conclude() override { close_window(); }
  void unconfigure() override { restart(); }
  void stop() override { log_.stop(); }

 private:
  static void init_class(void* klass);

  BufferRef process(BufferRef buffer) override;
  void follow_crop(GstBuffer* buffer);
  void add_to_window(const Window& frame, GstClockTime interval);
  void judge_durations(const Window& frame);
  void fill(GstStructure* message, const Window& window, bool stamp) const;

  const char* message_name_;
  const char* meta_name_;
  Guarded<MeterSettings> settings_;
  Log log_;
  Window open_;
  MeterScope scope_{};  ///< Of that window.
  VideoStream caps_video_{};
  VideoStream video_{};
  Rect picture_;
  /// Whether a frame's duration says when the next can start, once the stream has shown it.
  std::optional<bool> durations_hold_;
  GstClockTime last_end_ = GST_CLOCK_TIME_NONE;
};

/// Sets a field to a GValueArray of `count` doubles.
void set_array(GstStructure* message, const char* name, std::size_t count,
               const std::function<double(std::size_t)>& item);

/// Adds the always pads, and registers the element's meta.
void add_meter_pads(void* element_class, const char* meta_name, bool takes_audio = true);

}  // namespace cudaops
