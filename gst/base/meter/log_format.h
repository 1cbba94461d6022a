// Messages as text: rows of CSV or JSON Lines. docs/measurements.md describes the format.
#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaops {

using Columns = std::vector<std::string>;

enum class LogFormat { kCsv, kJsonLines };

LogFormat format_of_name(const std::string& path);
/// By a file's first bytes, which may be all that a torn first line left. None if it is no log.
std::optional<LogFormat> format_of_content(std::string_view head);

Columns field_names(const GstStructure* message);

// None of these ends its line.
std::string json_row(const GstStructure* message);
std::string csv_header(const Columns& columns);
std::string csv_row(const GstStructure* message, const Columns& columns);

/// A header line as csv_header() would give it, without what a spreadsheet adds on saving.
std::string plain_header(std::string_view line);
/// The inverse of csv_header().
Columns header_columns(const std::string& header);

}  // namespace cudaops
