// Dates and Timestamps to and from text. Parsing takes the whole text, with no spaces around it, and reads
// nothing past it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/abi/error.h"
#include "runtime/values/calendar.h"
#include "runtime/values/number_text.h"

namespace pipec::rt {

class TextBuffer;

/// What a clock showed, and how far ahead of UTC it was.
struct ClockTime {
  std::int64_t local_micros;
  std::optional<std::int64_t> offset_seconds;  // If the text says.

  std::int64_t days() const { return floor_divide(local_micros, kMicrosPerDay); }
  /// Takes a clock with no offset for UTC. An offset can push the result out of range.
  std::int64_t utc_micros() const { return local_micros - offset_seconds.value_or(0) * kMicrosPerSecond; }
};

/// Exactly YYYY-MM-DD.
inline bool parse_iso_date(std::string_view text, std::int64_t& days) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  const Word head = load_word(text.data());
  const Word tail = load_word(text.data() + 2);
  const Word values =
      ((head & 0xffffffff) | (head >> 8 & 0xffff00000000) | (tail >> 48 << 48)) ^ digits::kZeros;
  const Word pairs = values * (10 * 256 + 1) >> 8;
  const CivilDate date = {.year = static_cast<int>((pairs & 0xff) * 100 + (pairs >> 16 & 0xff)),
                          .month = static_cast<int>(pairs >> 32 & 0xff),
                          .day = static_cast<int>(pairs >> 48 & 0xff)};
  if (digits::non_digits(values) != 0 || !is_valid_date(date.year, date.month, date.day)) return false;
  days = days_from_civil(date);
  return true;
}

/// ISO 8601: a date, then optionally `T` or a space, HH:MM, seconds, a fraction (cut to microseconds), and
/// `Z` or an offset. The basic form, 20140228T093000Z, is taken too.
std::optional<ClockTime> parse_iso_time(std::string_view text);
/// As parse_iso_time, as an instant in range.
bool parse_iso_timestamp(std::string_view text, std::int64_t& micros);
/// By the rules of `strptime` in English, with `%f` for a fraction of a second. What the format leaves out is
/// taken from 1970-01-01 00:00.
std::optional<ClockTime> parse_time(std::string_view text, std::string_view format);
/// The first directive, such as "%Q", that parse_time does not know. Empty if there is none.
std::string_view unknown_parse_directive(std::string_view format);
[[noreturn]] void fail_unknown_directive(std::string_view spelling, Site site);

/// The room that the next two need. They give the end of what they wrote.
inline constexpr std::size_t kTimeTextRoom = 32;
/// 2014-02-28
char* write_date(char* out, std::int64_t days);
/// 2014-02-28T09:30:00Z, with six more digits when there is a fraction.
char* write_timestamp(char* out, std::int64_t micros);

/// By the rules of `strftime` in English, with `%f` for microseconds. Throws a JobError on an unknown
/// directive.
void append_time(TextBuffer& text, std::string_view format, ClockTime time, std::string_view zone_name,
                 Site site);

}  // namespace pipec::rt
