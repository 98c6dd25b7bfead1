// The Gregorian calendar over days and microseconds counted from 1970, for the years 1 to 9999.
#pragma once

#include <cstdint>

namespace pipec::rt {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kSecondsPerDay = 86'400;
inline constexpr std::int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
inline constexpr std::int64_t kFirstDay = -719'162;  // 0001-01-01
inline constexpr std::int64_t kLastDay = 2'932'896;  // 9999-12-31

struct CivilDate {
  int year;
  int month;
  int day;
};

constexpr std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

constexpr bool is_date_in_range(std::int64_t days) {
  return days >= kFirstDay && days <= kLastDay;
}

constexpr bool is_timestamp_in_range(std::int64_t micros) {
  return micros >= kFirstDay * kMicrosPerDay && micros < (kLastDay + 1) * kMicrosPerDay;
}

constexpr int days_in_month(int year, int month) {
  if (month != 2) return 30 + ((month + month / 8) & 1);
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

constexpr bool is_valid_date(std::int64_t year, std::int64_t month, std::int64_t day) {
  return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 &&
         day <= days_in_month(static_cast<int>(year), static_cast<int>(month));
}

// Both conversions count from 1 March of the year 0, which puts the leap day at the end of a year.
inline constexpr std::int64_t kDaysFromMarchOfYearZero = 719'468;

constexpr std::int64_t days_from_civil(CivilDate date) {
  const unsigned year = date.year - (date.month <= 2 ? 1 : 0);
  const unsigned month = date.month + (date.month <= 2 ? 9 : -3);
  const unsigned days =
      year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date.day - 1;
  return days - kDaysFromMarchOfYearZero;
}

constexpr CivilDate civil_from_days(std::int64_t days) {
  const auto quarter_days = static_cast<unsigned>(4 * (days + kDaysFromMarchOfYearZero) + 3);
  const unsigned within_century = quarter_days % 146'097 | 3;
  const unsigned year = quarter_days / 146'097 * 100 + within_century / 1461;
  const unsigned day_of_year = within_century % 1461 / 4;
  const unsigned month = (5 * day_of_year + 2) / 153;
  return {.year = static_cast<int>(month < 10 ? year : year + 1),
          .month = static_cast<int>(month < 10 ? month + 3 : month - 9),
          .day = static_cast<int>(day_of_year - (153 * month + 2) / 5 + 1)};
}

/// Monday is 1.
constexpr int weekday_of(std::int64_t days) {
  return static_cast<int>((days - kFirstDay + 7) % 7) + 1;
}

}  // namespace pipec::rt
