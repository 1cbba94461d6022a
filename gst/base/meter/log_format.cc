#include "base/meter/log_format.h"

#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <span>
#include <sstream>
#include <utility>

#include "support/error.h"
#include "support/refs.h"

namespace cudaops {
namespace {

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
  const auto spell_item = [&](const GValue& item) {
    return spell(g_value_get_double(&item), quote);
  };
  return text("[", joined(std::span(array->values, array->n_values), spell_item), "]");
}

std::string json_string(std::string_view words) {
  std::string result = "\"";
  for (const char letter : words) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < ' ';
    result += is_control ? take_string(g_strdup_printf("\\u%04x", letter)) : std::string{letter};
  }
  return result + '"';
}

/// Whether a spreadsheet would take a cell for a formula, a number, a date or a truth value.
bool needs_apostrophe(const std::string& words) {
  const std::size_t first = words.find_first_not_of(' ');
  if (first == std::string::npos) return false;
  return std::string_view("=+-@'\t\r\n").find(words[first]) != std::string_view::npos ||
         words.find_first_not_of("0123456789.,:/-+%$()eE ") == std::string::npos ||
         g_ascii_strcasecmp(words.c_str(), "true") == 0 ||
         g_ascii_strcasecmp(words.c_str(), "false") == 0;
}

std::string csv_string(const std::string& words) {
  std::string result = needs_apostrophe(words) ? "\"'" : "\"";
  for (const char letter : words) result.append(letter == '"' ? 2 : 1, letter);
  return result + '"';
}

std::string spell(const GValue* value, bool csv) {
  if (value == nullptr) return "";
  if (G_VALUE_HOLDS_UINT64(value)) return std::to_string(g_value_get_uint64(value));
  if (G_VALUE_HOLDS_INT(value)) return std::to_string(g_value_get_int(value));
  if (G_VALUE_HOLDS_DOUBLE(value)) return spell(g_value_get_double(value), csv ? "" : "\"");
  if (G_VALUE_HOLDS_STRING(value)) {
    return csv ? csv_string(g_value_get_string(value)) : json_string(g_value_get_string(value));
  }
  // In CSV an array is a cell of JSON, whose quotes are doubled.
  return csv ? '"' + spell_array(value, "\"\"") + '"' : spell_array(value, "\"");
}

}  // namespace

LogFormat format_of_name(const std::string& path) {
  const std::string name = take_string(g_ascii_strdown(path.c_str(), -1));
  const bool is_json =
      name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json");
  return is_json ? LogFormat::kJsonLines : LogFormat::kCsv;
}

std::optional<LogFormat> format_of_content(std::string_view head) {
  constexpr std::size_t kLongestOpening = 256;
  const std::string plain = plain_header(head.substr(0, kLongestOpening));
  // Every log has the four times first, or after the name of an event.
  static GRegex* const opening =
      g_regex_new(R"((event,)?timestamp,stream-time,running-time,duration|)"
                  R"(\{(event:[a-z-]+,)?timestamp:\d+,stream-time:\d+,running-time:\d+,duration:)",
                  static_cast<GRegexCompileFlags>(G_REGEX_RAW | G_REGEX_ANCHORED), {}, nullptr);
  GMatchInfo* match = nullptr;
  const bool is_log =
      g_regex_match_full(opening, plain.data(), std::ssize(plain), 0, G_REGEX_MATCH_PARTIAL, &match,
                         nullptr) != FALSE ||
      (!plain.empty() && head.find('\n') == std::string_view::npos &&
       head.size() < kLongestOpening && g_match_info_is_partial_match(match) != FALSE);
  g_match_info_free(match);
  if (!is_log) return std::nullopt;
  return plain.starts_with('{') ? LogFormat::kJsonLines : LogFormat::kCsv;
}

Columns field_names(const GstStructure* message) {
  Columns names(gst_structure_n_fields(message));
  for (guint i = 0; i < names.size(); ++i) names[i] = gst_structure_nth_field_name(message, i);
  return names;
}

std::string json_row(const GstStructure* message) {
  const auto member = [&](const std::string& name) {
    return '"' + name + "\":" + spell(gst_structure_get_value(message, name.c_str()), false);
  };
  return text("{", joined(field_names(message), member), "}");
}

std::string csv_header(const Columns& columns) { return joined(columns, std::identity()); }

std::string csv_row(const GstStructure* message, const Columns& columns) {
  return joined(columns, [&](const std::string& name) {
    return spell(gst_structure_get_value(message, name.c_str()), true);
  });
}

std::string plain_header(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string plain(line.starts_with(kByteOrderMark) ? line.substr(kByteOrderMark.size()) : line);
  std::erase_if(plain, [](char letter) { return letter == '"' || g_ascii_isspace(letter); });
  return plain;
}

Columns header_columns(const std::string& header) {
  Columns columns;
  std::istringstream names(header);
  for (std::string name; std::getline(names, name, ',');) columns.push_back(name);
  return columns;
}

}  // namespace cudaops
