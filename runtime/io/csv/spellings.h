// Numbers, dates and truth values as people and spreadsheets write them. All text here has been trimmed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/values/time_text.h"

namespace pipec::rt {

/// Without the spaces around it, no-break ones included.
std::string_view trim_cell(std::string_view text);

/// Empty, NA, N/A, null or \N.
bool spells_missing(std::string_view text);

std::optional<bool> read_truth(std::string_view text);

/// The plain spelling of a number that has this decimal mark and perhaps grouped digits: with ',', `−1.234,5`
/// gives `-1234.5`.
std::optional<std::string> plain_number(std::string_view text, char decimal_mark);

enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

/// 4 or 2 if it starts as 3/4/2014 or 03.04.14 do, which need a DateOrder. Otherwise 0.
std::size_t year_digits_of_numeric_date(std::string_view text);

inline bool is_numeric_date(std::string_view text) {
  return year_digits_of_numeric_date(text) != 0;
}

/// Reads everyday dates, with or without a time of day. It tries first the form that it met last.
class DateSpeller {
 public:
  /// A date that starts with its year or names its month.
  std::optional<ClockTime> read_unambiguous(std::string_view text);
  /// A numeric date with a year of four digits.
  std::optional<ClockTime> read_numeric(std::string_view text, DateOrder order);
  /// A date in this `strptime` format, followed by any usual time of day.
  std::optional<ClockTime> read_as(std::string_view text, std::string_view date_format);

 private:
  std::size_t last_date_form_ = 0;
  std::size_t last_time_form_ = 0;
  std::string format_;
};

}  // namespace pipec::rt
