// The file under a log: who may write it, when it is emptied, and that it holds whole rows.
#pragma once

#include <string>
#include <string_view>

#include "support/error.h"

namespace cudaops {

/// Another element, in any process, is writing the file.
class FileInUse : public Error {
 public:
  explicit FileInUse(const std::string& what) : Error(GST_RESOURCE_ERROR_BUSY, what) {}
};

/// Failures throw Error.
class LogFile {
 public:
  /// Creates the file if need be, and changes nothing in it. Two may hold one file only if both
  /// are `shared`.
  LogFile(std::string path, bool shared);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  const std::string& path() const { return path_; }
  /// Whether `path` now names this very file.
  bool is_at(const std::string& path) const;
  /// False for a pipe or a device, whatever has been written to it.
  bool is_empty() const;

  /// Does nothing to a pipe or a device, nor to a file that was reached as /dev/stdout is.
  void truncate();
  /// As much as a line of a log can need, from each end. Empty for a pipe or a device.
  std::string head() const;
  std::string tail() const;

  /// Adds to the end of the file as it now is: all of `rows` or, where it can be undone, none.
  void append(std::string_view rows);

 private:
  std::string read(off_t offset, std::size_t most) const;
  off_t size() const;

  std::string path_;
  int file_;
  bool is_regular_ = false;
  bool is_torn_ = false;
};

}  // namespace cudaops
