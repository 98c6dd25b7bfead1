// What parsing and formatting times have in common.
#pragma once

#include <array>
#include <string_view>

namespace pipec::rt {

inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

/// The format that a directive such as %F stands for. Empty for the others.
constexpr std::string_view expand_directive(char letter) {
  switch (letter) {
    case 'c':
      return "%a %b %e %H:%M:%S %Y";
    case 'D':
    case 'x':
      return "%m/%d/%y";
    case 'F':
      return "%Y-%m-%d";
    case 'h':
      return "%b";
    case 'n':
      return "\n";
    case 'r':
      return "%I:%M:%S %p";
    case 'R':
      return "%H:%M";
    case 't':
      return "\t";
    case 'T':
    case 'X':
      return "%H:%M:%S";
    default:
      return "";
  }
}

/// A `%`, an optional flag and a letter.
struct Directive {
  std::string_view spelling;
  char flag;    // Zero, or one of "-_0:EO".
  char letter;  // Zero if the format ends too soon.

  static constexpr Directive at_start_of(std::string_view format) {
    const bool has_flag = format.size() > 1 && std::string_view("-_0:EO").contains(format[1]);
    const std::size_t size = has_flag ? 3 : 2;
    return {format.substr(0, size), has_flag ? format[1] : '\0',
            format.size() < size ? '\0' : format[size - 1]};
  }
};

}  // namespace pipec::rt
