#include "base/meter/log_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace cudaops {
namespace {

namespace fs = std::filesystem;

/// More than a row with the most zones.
constexpr off_t kLongestLine = 256 << 10;

/// Whether the path leads through /proc to whatever a process has open, as /dev/stdout does.
bool names_a_descriptor(fs::path path) {
  // It has been opened, so its links do not loop.
  for (std::error_code failure; fs::is_symlink(path, failure);) {
    const fs::path folder = fs::absolute(path, failure).parent_path();
    struct statfs system {};
    if (statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) return true;
    path = folder / fs::read_symlink(path, failure);
  }
  return false;
}

/// write(), but a closed pipe or a limit on size is an error number, and does not end the process.
ssize_t write_without_signals(int file, std::string_view bytes) {
  sigset_t fatal;
  sigset_t before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  const ssize_t written = write(file, bytes.data(), bytes.size());
  const int cause = errno;
  const timespec at_once{};
  if (written != std::ssize(bytes)) sigtimedwait(&fatal, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = cause;
  return written;
}

Error write_error(const std::string& path, int cause) {
  return {cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : GST_RESOURCE_ERROR_WRITE,
          text("Could not write to \"", path, "\": ",
               cause == EAGAIN ? "its reader has stopped reading" : g_strerror(cause), ".")};
}

}  // namespace

LogFile::LogFile(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (file_ < 0) {
    const int cause = errno;
    std::error_code failure;
    const bool lacks_reader = cause == ENXIO && fs::is_fifo(path_, failure);
    throw Error(GST_RESOURCE_ERROR_OPEN_WRITE, "Could not open \"", path_, "\" for writing: ",
                lacks_reader ? "it is a pipe with no reader" : g_strerror(cause), ".");
  }
  struct stat status {};
  is_regular_ = fstat(file_, &status) == 0 && S_ISREG(status.st_mode);
  is_stream_ = !is_regular_ || names_a_descriptor(path_);
  id_ = {status.st_dev, status.st_ino};
}

LogFile::~LogFile() { close(file_); }

void LogFile::lock(bool shared) {
  if (is_regular_ && flock(file_, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    throw FileInUse(text("Another element is writing to \"", path_,
                         "\". Give each its own file, or have both append to one .jsonl file."));
  }
}

bool LogFile::is_at(const std::string& path) const {
  struct stat named {};
  return stat(path.c_str(), &named) == 0 && id_ == Id{named.st_dev, named.st_ino};
}

bool LogFile::is_empty() const { return is_regular_ && size() == 0; }

off_t LogFile::size() const { return is_regular_ ? lseek(file_, 0, SEEK_END) : 0; }

void LogFile::truncate() {
  if (ftruncate(file_, 0) != 0) throw write_error(path_, errno);
}

std::string LogFile::head() const { return read(0, std::min(size(), kLongestLine)); }

std::string LogFile::tail() const {
  const off_t whole = size();
  const off_t part = std::min(whole, kLongestLine);
  return read(whole - part, part);
}

std::string LogFile::read(off_t offset, std::size_t most) const {
  std::string bytes(most, '\0');
  if (most != 0 && !std::ifstream(path_, std::ios::binary)
                        .seekg(offset)
                        .read(bytes.data(), static_cast<std::streamsize>(most))) {
    throw Error(GST_RESOURCE_ERROR_READ, "Could not read \"", path_, "\" to see what it holds.");
  }
  return bytes;
}

bool LogFile::await_room(const std::function<bool()>& may_wait) {
  constexpr int kTimeoutMilliseconds = 500;
  if (is_stalled_ && !may_wait()) return false;
  pollfd wanted{file_, POLLOUT, 0};
  is_stalled_ = poll(&wanted, 1, kTimeoutMilliseconds) == 0;
  return true;
}

void LogFile::append(std::string_view rows, const std::function<bool()>& may_wait) {
  const std::string bytes = text(is_torn_ ? "\n" : "", rows);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = write_without_signals(file_, std::string_view(bytes).substr(done));
    if (written >= 0) {
      done += written;
    } else if (const int cause = errno;
               cause != EINTR && !(cause == EAGAIN && await_room(may_wait))) {
      // Unless someone else has written since, the part of a row is taken back.
      const off_t end = lseek(file_, 0, SEEK_CUR);
      is_torn_ |= done != 0 && !(is_regular_ && end == size() &&
                                 ftruncate(file_, end - static_cast<off_t>(done)) == 0);
      throw write_error(path_, cause);
    }
  }
  is_torn_ = is_stalled_ = false;
}

}  // namespace cudaops
