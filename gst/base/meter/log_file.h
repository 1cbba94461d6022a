// Messages as rows of CSV or JSON Lines. docs/measurements.md describes the format.
#pragma once

#include <gst/gst.h>

#include <string>
#include <vector>

namespace cudaops {

class LogFile {
 public:
  /// Creates or empties the file. Throws Error.
  explicit LogFile(std::string path);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  /// Writes a whole row or, throwing Error, none of it. Returns the name of a field that CSV has
  /// no column for, the first time that there is one; else null.
  const char* write(const GstStructure* message);

 private:
  void append(const std::string& rows);

  std::string path_;
  int file_;
  off_t size_ = 0;
  std::vector<std::string> columns_;
  bool reported_missing_column_ = false;
};

}  // namespace cudaops
