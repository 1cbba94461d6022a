// A meter's messages, as the rows of a file.
#pragma once

#include <atomic>
#include <optional>

#include "base/meter/log_file.h"
#include "base/meter/log_format.h"
#include "base/meter/settings.h"

namespace cudaops {

/// Failures throw Error, or with LogErrors::kWarn are posted as warnings.
class Log {
 public:
  explicit Log(GstElement* element) : element_(element) {}

  /// Opens the file, so that a wrong name fails early, and leaves its rows as they are.
  void start(const LogSettings& settings);
  void write(const LogSettings& settings, const GstStructure* message);
  void stop();
  /// From any thread. The same name may have come to mean another file, as after a rotation.
  void note_location_set() { look_again_ = true; }

 private:
  /// What is known of a file once it has taken a row.
  struct Begun {
    Columns columns;
    const char* line_end = "\n";
    bool reported_missing_column = false;
  };

  template <typename Body>
  void attempt(const LogSettings& settings, Body body);
  void open(const LogSettings& settings);
  void write_first(const LogSettings& settings, const GstStructure* message);
  std::string lead_in_csv(Begun& begun) const;
  void check_columns(const GstStructure* message);

  GstElement* element_;
  std::optional<LogFile> file_;
  std::optional<Begun> begun_;
  std::atomic<bool> look_again_ = false;
  bool failing_ = false;
};

}  // namespace cudaops
