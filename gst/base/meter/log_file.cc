#include "base/meter/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "support/error.h"

namespace cudaops {
namespace {

std::vector<std::string> field_names(const GstStructure* message) {
  std::vector<std::string> names(gst_structure_n_fields(message));
  for (guint i = 0; i < names.size(); ++i) names[i] = gst_structure_nth_field_name(message, i);
  return names;
}

template <typename Items, typename Spell>
std::string joined(const Items& items, Spell spell) {
  std::string result;
  const char* separator = "";
  for (const auto& item : items) result.append(std::exchange(separator, ",")).append(spell(item));
  return result;
}

/// The shortest digits that read back exactly, whatever the locale. JSON has no number for the
/// values that are not finite, so those are words, between `quote`s.
std::string spell(double value, const std::string& quote) {
  if (std::isnan(value)) return quote + "NaN" + quote;
  if (std::isinf(value)) return quote + (value < 0 ? "-Infinity" : "Infinity") + quote;
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string spell_array(const GValue* value, const std::string& quote) {
  const auto* array = static_cast<const GValueArray*>(g_value_get_boxed(value));
  return "[" +
         joined(std::span(array->values, array->n_values),
                [&](const GValue& item) { return spell(g_value_get_double(&item), quote); }) +
         "]";
}

std::string spell(const GValue* value, bool csv) {
  if (value == nullptr) return "";
  if (G_VALUE_HOLDS_UINT64(value)) return std::to_string(g_value_get_uint64(value));
  if (G_VALUE_HOLDS_DOUBLE(value)) return spell(g_value_get_double(value), csv ? "" : "\"");
  // In CSV an array is a cell of JSON, whose quotes are doubled.
  return csv ? '"' + spell_array(value, "\"\"") + '"' : spell_array(value, "\"");
}

}  // namespace

LogFile::LogFile(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (file_ < 0) {
    throw Error(GST_RESOURCE_ERROR_OPEN_WRITE,
                text("Could not open \"", path_, "\" for writing: ", g_strerror(errno), "."));
  }
}

LogFile::~LogFile() { close(file_); }

const char* LogFile::write(const GstStructure* message) {
  const std::vector<std::string> names = field_names(message);
  const auto value = [&](const std::string& name) {
    return gst_structure_get_value(message, name.c_str());
  };
  if (path_.ends_with(".jsonl")) {
    append("{" +
           joined(names,
                  [&](const std::string& name) {
                    return '"' + name + "\":" + spell(value(name), false);
                  }) +
           "}\n");
    return nullptr;
  }

  std::string rows;
  if (columns_.empty()) {
    columns_ = names;
    rows = joined(columns_, std::identity()) + "\n";
  }
  append(rows +
         joined(columns_, [&](const std::string& name) { return spell(value(name), true); }) +
         "\n");
  for (guint i = 0; i < names.size(); ++i) {
    if (std::ranges::count(columns_, names[i]) == 0 &&
        !std::exchange(reported_missing_column_, true)) {
      return gst_structure_nth_field_name(message, i);
    }
  }
  return nullptr;
}

void LogFile::append(const std::string& rows) {
  for (std::size_t done = 0; done < rows.size();) {
    const ssize_t written = ::write(file_, rows.data() + done, rows.size() - done);
    if (written >= 0) {
      done += written;
    } else if (const int cause = errno; cause != EINTR) {
      // Leaves no half of a row behind. A pipe or device cannot be cut, and needs no more said.
      std::ignore = ftruncate(file_, size_);
      throw Error(cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : GST_RESOURCE_ERROR_WRITE,
                  text("Could not write to \"", path_, "\": ", g_strerror(cause), "."));
    }
  }
  size_ += static_cast<off_t>(rows.size());
}

}  // namespace cudaops
