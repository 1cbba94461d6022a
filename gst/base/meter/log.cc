#include "base/meter/log.h"

#include <algorithm>
#include <utility>

#include "support/debug.h"
#include "support/refs.h"

namespace cudaops {
namespace {

bool is_json(const std::string& path) { return path.ends_with(".jsonl"); }

/// What a run that was cut short may have left unfinished.
std::string_view last_line(std::string_view tail) { return tail.substr(tail.rfind('\n') + 1); }

}  // namespace

template <typename Body>
void Log::attempt(const LogSettings& settings, Body body) {
  try {
    body();
  } catch (const FileInUse&) {
    throw;
  } catch (const Error& error) {
    if (settings.errors == LogErrors::kFatal) throw;
    if (!std::exchange(failing_, true)) error.post(element_, GST_MESSAGE_WARNING);
  }
}

void Log::start(const LogSettings& settings) {
  attempt(settings, [&] { open(settings); });
}

void Log::stop() {
  file_.reset();
  begun_.reset();
  failing_ = false;
}

void Log::open(const LogSettings& settings) {
  const bool was_set = look_again_.exchange(false);
  if (file_ && (was_set || file_->path() != settings.location) &&
      !file_->is_at(settings.location)) {
    stop();
  }
  if (file_ || settings.location.empty()) return;
  file_.emplace(settings.location, settings.append && is_json(settings.location));
  CUDAOPS_DEBUG(element_, settings.append ? "appending to " : "logging to ", settings.location);
}

void Log::write(const LogSettings& settings, const GstStructure* message) {
  attempt(settings, [&] {
    open(settings);
    if (!file_) return;
    if (!begun_) return write_first(settings, message);
    if (is_json(file_->path())) return file_->append(json_row(message) + "\n");
    // A rotation may have emptied it.
    const std::string header =
        file_->is_empty() ? csv_header(begun_->columns) + begun_->line_end : "";
    file_->append(header + csv_row(message, begun_->columns) + begun_->line_end);
    check_columns(message);
  });
}

void Log::write_first(const LogSettings& settings, const GstStructure* message) {
  if (!settings.append) file_->truncate();
  Begun begun{field_names(message)};
  std::string rows;
  if (is_json(file_->path())) {
    const bool is_torn = settings.append && !last_line(file_->tail()).empty();
    rows = text(is_torn ? "\n" : "", json_row(message));
  } else {
    rows = settings.append ? lead_in_csv(begun) : csv_header(begun.columns) + "\n";
    rows += csv_row(message, begun.columns);
  }
  file_->append(rows + begun.line_end);
  begun_ = std::move(begun);
}

/// What must come between a CSV file's content and a new row.
std::string Log::lead_in_csv(Begun& begun) const {
  const std::string head = file_->head();
  const std::string_view first_line = std::string_view(head).substr(0, head.find('\n'));
  const std::string found = plain_header(first_line);
  const std::string wanted = csv_header(begun.columns);
  if (first_line.size() == head.size() && wanted.starts_with(found)) {
    return wanted.substr(found.size()) + "\n";
  }
  if (found != wanted) {
    constexpr std::size_t kMostQuoted = 200;
    const std::string quoted = found.substr(0, kMostQuoted);
    throw Error(GST_RESOURCE_ERROR_SETTINGS,
                text("Could not append to \"", file_->path(), "\": its first line is \"",
                     take_string(g_utf8_make_valid(quoted.data(), std::ssize(quoted))),
                     "\", and these rows have the columns \"", wanted, "\"."));
  }
  if (first_line.ends_with('\r')) begun.line_end = "\r\n";
  const std::string tail = file_->tail();
  const std::string_view torn = last_line(tail);
  if (torn.empty()) return "";
  // A cell that was left open would swallow the rows after it.
  return std::string(std::ranges::count(torn, '"') % 2, '"') + begun.line_end;
}

void Log::check_columns(const GstStructure* message) {
  for (const std::string& name : field_names(message)) {
    if (std::ranges::count(begun_->columns, name) == 0 &&
        !std::exchange(begun_->reported_missing_column, true)) {
      post_warning(element_, text("The CSV file was begun without a column for \"", name,
                                  "\", which is left out. JSON Lines has no such limit."));
    }
  }
}

}  // namespace cudaops
