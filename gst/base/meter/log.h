// A meter's messages, as the rows of a file.
#pragma once

#include <atomic>
#include <optional>
#include <set>

#include "base/meter/log_file.h"
#include "base/meter/log_format.h"
#include "base/meter/settings.h"

namespace cudaops {

/// Failures throw Error, or with LogErrors::kWarn are posted as warnings.
class Log {
 public:
  /// `location_set` is the element's signal for that. The same name may then have come to mean
  /// another file, as after a rotation.
  Log(GstElement* element, const char* location_set);

  /// Opens the file, so that a wrong name fails early, and leaves its rows as they are.
  void start(const LogSettings& settings);
  /// The stream is running, so an earlier run's rows go, even if this one has none. A CSV file gets
  /// its header now if `columns` are given.
  void begin(const LogSettings& settings, const Columns& columns = {});
  /// A CSV file gets `columns`, or if none are given all the message's fields.
  void write(const LogSettings& settings, const GstStructure* message, const Columns& columns = {});
  void stop();

 private:
  struct Open {
    explicit Open(const std::string& path) : file(path) {}

    LogFile file;
    LogFormat format = LogFormat::kCsv;
    bool is_resumed = false;  ///< This log has written to it before.
    bool is_claimed = false;  ///< The rows that are to go have gone.
    bool is_ready = false;    ///< It has its header, and ends in a whole line.
    Columns columns;
    const char* line_end = "\n";
    bool reported_missing_column = false;
  };

  template <typename Body>
  void attempt(const LogSettings& settings, Body body);
  void open(const LogSettings& settings);
  void claim(const LogSettings& settings);
  void make_ready(const LogSettings& settings, const Columns& columns);
  std::string lead_in_csv();
  void append(const LogSettings& settings, std::string_view rows);
  void check_columns(const Columns& wanted);

  GstElement* element_;
  std::optional<Open> open_;
  std::set<LogFile::Id> claimed_;  ///< Outlasts stop(), so that a restart loses no row.
  std::atomic<bool> look_again_ = false;
  bool failing_ = false;
};

}  // namespace cudaops
