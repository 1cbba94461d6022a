#include "base/meter/log.h"

#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <utility>

#include "support/debug.h"
#include "support/refs.h"

namespace cudaops {
namespace {

/// What a run that was cut short may have left unfinished.
std::string_view last_line(std::string_view tail) { return tail.substr(tail.rfind('\n') + 1); }

/// None if the file is empty, or is not read. Throws if it holds anything but a log.
std::optional<LogFormat> format_held_by(const LogFile& file) {
  if (file.is_stream()) return std::nullopt;
  const std::string head = file.head();
  if (head.empty()) return std::nullopt;
  if (const std::optional<LogFormat> format = format_of_content(head)) return format;
  throw Error(GST_RESOURCE_ERROR_OPEN_WRITE, "\"", file.path(),
              "\" is not empty and is not a meter's log, so it was left as ",
              "it is. Name another file, or delete that one.");
}

bool is_flushing(GstElement* element) {
  GstPad* pad = GST_BASE_TRANSFORM_SINK_PAD(element);
  GST_OBJECT_LOCK(pad);
  const bool flushing = GST_PAD_IS_FLUSHING(pad);
  GST_OBJECT_UNLOCK(pad);
  return flushing;
}

}  // namespace

Log::Log(GstElement* element, const char* location_set) : element_(element) {
  const auto note = +[](Log* log) { log->look_again_ = true; };
  g_signal_connect_swapped(element, location_set, G_CALLBACK(note), this);
}

template <typename Body>
void Log::attempt(const LogSettings& settings, Body body) {
  try {
    open(settings);
    if (open_) body();
  } catch (const FileInUse&) {
    throw;
  } catch (const Error& error) {
    if (settings.errors == LogErrors::kFatal) throw;
    if (!std::exchange(failing_, true)) error.post(element_, GST_MESSAGE_WARNING);
  }
}

void Log::start(const LogSettings& settings) {
  attempt(settings, [] {});
}

void Log::begin(const LogSettings& settings, const Columns& columns) {
  attempt(settings, [&] {
    claim(settings);
    if (!columns.empty()) make_ready(settings, columns);
  });
}

void Log::write(const LogSettings& settings, const GstStructure* message, const Columns& columns) {
  attempt(settings, [&] {
    const Columns wanted = columns.empty() ? field_names(message) : columns;
    claim(settings);
    make_ready(settings, wanted);
    if (open_->format == LogFormat::kJsonLines) return append(settings, json_row(message) + "\n");
    // A rotation may have emptied it.
    const std::string header =
        open_->file.is_empty() ? csv_header(open_->columns) + open_->line_end : "";
    append(settings, header + csv_row(message, open_->columns) + open_->line_end);
    check_columns(wanted);
  });
}

void Log::stop() {
  open_.reset();
  failing_ = false;
}

void Log::open(const LogSettings& settings) {
  const bool was_set = look_again_.exchange(false);
  if (open_ && (was_set || open_->file.path() != settings.location) &&
      !open_->file.is_at(settings.location)) {
    stop();
  }
  if (open_ || settings.location.empty()) return;
  try {
    Open& log = open_.emplace(settings.location);
    const std::optional<LogFormat> held = format_held_by(log.file);
    log.is_resumed = held && claimed_.contains(log.file.id());
    // Rows that are kept decide the format, whatever the name says.
    log.format =
        held && (settings.append || log.is_resumed) ? *held : format_of_name(settings.location);
    log.file.lock(settings.append && log.format == LogFormat::kJsonLines);
  } catch (const Error&) {
    open_.reset();
    throw;
  }
  CUDAOPS_DEBUG(element_, settings.append || open_->is_resumed ? "appending to " : "logging to ",
                settings.location);
}

void Log::claim(const LogSettings& settings) {
  if (open_->is_claimed) return;
  // Something else may have written the file since it was opened.
  if (format_held_by(open_->file) && !settings.append && !open_->is_resumed) open_->file.truncate();
  claimed_.insert(open_->file.id());
  open_->is_claimed = true;
}

void Log::make_ready(const LogSettings& settings, const Columns& columns) {
  if (open_->is_ready) return;
  open_->columns = columns;
  const bool keeps_rows = settings.append || open_->is_resumed;
  if (open_->format == LogFormat::kCsv) {
    append(settings, keeps_rows ? lead_in_csv() : csv_header(columns) + "\n");
  } else if (keeps_rows && !last_line(open_->file.tail()).empty()) {
    append(settings, "\n");
  }
  open_->is_ready = true;
}

/// What must come between a CSV file's content and a new row.
std::string Log::lead_in_csv() {
  const std::string head = open_->file.head();
  const std::string_view first_line = std::string_view(head).substr(0, head.find('\n'));
  const std::string found = plain_header(first_line);
  const std::string wanted = csv_header(open_->columns);
  if (first_line.size() == head.size() && wanted.starts_with(found)) {
    return wanted.substr(found.size()) + "\n";
  }
  if (open_->is_resumed) {
    open_->columns = header_columns(found);
  } else if (found != wanted) {
    constexpr std::size_t kMostQuoted = 200;
    const std::string quoted = found.substr(0, kMostQuoted);
    throw Error(GST_RESOURCE_ERROR_SETTINGS, "Could not append to \"", open_->file.path(),
                "\": its first line is \"",
                take_string(g_utf8_make_valid(quoted.data(), std::ssize(quoted))),
                "\", and these rows have the columns \"", wanted, "\".");
  }
  if (first_line.ends_with('\r')) open_->line_end = "\r\n";
  const std::string tail = open_->file.tail();
  const std::string_view torn = last_line(tail);
  if (torn.empty()) return "";
  // A cell that was left open would swallow the rows after it.
  return std::string(std::ranges::count(torn, '"') % 2, '"') + open_->line_end;
}

void Log::append(const LogSettings& settings, std::string_view rows) {
  open_->file.append(
      rows, [&] { return settings.errors == LogErrors::kFatal && !is_flushing(element_); });
}

void Log::check_columns(const Columns& wanted) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(open_->columns, name) == 0 &&
        !std::exchange(open_->reported_missing_column, true)) {
      post_warning(element_, "The CSV file was begun without a column for \"", name,
                   "\", which is left out. JSON Lines has no such limit.");
    }
  }
}

}  // namespace cudaops
