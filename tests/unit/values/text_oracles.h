// Holds our numbers and times against the C library's, for the property tests and the fuzzers.
#pragma once

#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

#include "runtime/values/number_text.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/time_layout.h"
#include "runtime/values/time_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

inline bool parses_numbers_as_c_does(const std::string& text) {
  const std::string padded = text + std::string(16, '7');
  const std::string_view view(padded.data(), text.size());
  // C also takes leading spaces, hexadecimal Floats and nan(payload).
  const bool is_plain = !text.empty() && text.find_first_of(" \t\n\v\f\rxX(") == std::string::npos;
  char* end = nullptr;

  errno = 0;
  const std::int64_t expected_int = std::strtoll(text.c_str(), &end, 10);
  const bool is_int = is_plain && errno == 0 && end == text.data() + text.size();
  std::int64_t integer = 0;
  if (parse_padded_int(view, integer) != is_int || (is_int && integer != expected_int)) return false;

  const double expected = std::strtod(text.c_str(), &end);
  const bool is_float = is_plain && end == text.data() + text.size();
  double number = 0;
  return parse_padded_float(view, number) == is_float &&
         (!is_float || std::bit_cast<Word>(number) == std::bit_cast<Word>(expected) ||
          (std::isnan(number) && std::isnan(expected)));
}

/// Takes the word as an Int and as a Float.
inline bool writes_shortest_numbers(Word bits) {
  char room[kNumberTextRoom];
  const auto integer = static_cast<std::int64_t>(bits);
  if (std::string(room, write_int(room, integer)) != std::to_string(integer)) return false;

  const auto number = std::bit_cast<double>(bits);
  const std::string written(room, write_float(room, number));
  if (std::isnan(number)) return written == "nan";
  const bool is_fixed = number == 0 || (std::fabs(number) >= 1e-4 && std::fabs(number) < 1e16);
  const auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string expected(room, std::to_chars(room, room + sizeof room, number, format).ptr);
  if (is_fixed && !expected.contains('.')) expected += ".0";
  return written == expected;
}

/// Whether counting by vectors finds the characters that decoding them one by one does.
inline bool counts_characters_as_decoding_does(std::string_view text) {
  // Padding of continuation bytes shows up a count that looks past the end.
  const std::string padded = std::string(text) + std::string(kReadPadding, '\x90');
  text = std::string_view(padded).substr(0, text.size());
  std::size_t count = 0;
  std::size_t valid = text.size();
  for (std::size_t at = 0; at < text.size(); at += first_character(text.substr(at)).size, ++count) {
    if (skip_characters(text, count).bytes != at) return false;
    if (first_character(text.substr(at)).code_point == Character::kInvalid) valid = std::min(valid, at);
  }
  return count_characters(text) == count && skip_characters(text, SIZE_MAX).characters == count &&
         valid_utf8_prefix(text) == valid;
}

inline std::string formatted_time(std::int64_t micros, std::string_view format) {
  TextBuffer text;
  append_time(text, format, {micros, 0}, "UTC", nullptr);
  return std::string(text.view());
}

/// Whether the format's layout, if it has one, reads `text` and writes `micros` as following the format does.
inline bool layout_follows_format(std::string_view format, std::string_view text, std::int64_t micros) {
  const TimeLayout layout(format);
  if (layout.is_empty()) return true;
  char room[TimeLayout::kRoom];
  if (std::string_view(room, layout.write(room, micros)) != formatted_time(micros, format)) return false;
  const std::optional<std::int64_t> read = layout.read(text);
  return !read || parse_time(text, format).transform(&ClockTime::utc_micros) == read;
}

/// Whether an instant is shown as `strftime` shows it, and reads back from each of several spellings.
inline bool shows_and_reads_time(std::int64_t micros) {
  constexpr const char* kFields =
      "%-Y %y %m %d %e %j %H %I %k %l %M %S %p %a %A %b %B %u %w %U %W %V %-G %D %T %r %z";
  const std::time_t seconds = floor_divide(micros, kMicrosPerSecond);
  std::tm parts{};
  char room[256];
  if (formatted_time(micros, kFields) !=
      std::string_view(room, std::strftime(room, sizeof room, kFields, gmtime_r(&seconds, &parts)))) {
    return false;
  }
  for (const char* format :
       {"%Y %j %T.%f", "%d %B %Y %r %f %z", "%G-W%V-%u %T %f", "%Y %U %a %T %f", "%Y %W %w %T %f", "%s.%f"}) {
    const std::optional<ClockTime> time = parse_time(formatted_time(micros, format), format);
    if (!time || time->utc_micros() != micros) return false;
  }
  std::int64_t read = 0;
  return parse_iso_timestamp({room, write_timestamp(room, micros)}, read) && read == micros;
}

}  // namespace pipec::rt
