// The file under a log: who may write it, when it is emptied, and that it holds whole rows.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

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
  /// The same for every name of one file.
  using Id = std::pair<dev_t, ino_t>;

  /// Creates the file if need be, and changes nothing in it.
  explicit LogFile(std::string path);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  /// Two may hold one file only if both are `shared`.
  void lock(bool shared);

  Id id() const { return id_; }
  /// A pipe, a device, or a file that was reached as /dev/stdout is: others write to it too.
  bool is_stream() const { return is_stream_; }
  const std::string& path() const { return path_; }
  /// Whether `path` now names this very file.
  bool is_at(const std::string& path) const;
  /// False for a pipe or a device, whatever has been written to it.
  bool is_empty() const;

  void truncate();
  /// As much as a line of a log can need, from each end. Empty for a pipe or a device.
  std::string head() const;
  std::string tail() const;

  /// Adds to the end of the file as it now is: all of `rows` or, where it can be undone, none.
  /// A pipe that stays full is waited for as long as `may_wait` says so.
  void append(std::string_view rows, const std::function<bool()>& may_wait);

 private:
  std::string read(off_t offset, std::size_t most) const;
  off_t size() const;
  bool await_room(const std::function<bool()>& may_wait);

  std::string path_;
  int file_;
  Id id_;
  bool is_regular_ = false;
  bool is_stream_ = false;
  bool is_stalled_ = false;  ///< The last wait was in vain, and no row has gone since.
  bool is_torn_ = false;
};

}  // namespace cudaops
