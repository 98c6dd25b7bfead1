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

/// By Neri and Schneider's method, where one product holds both a quotient and its remainder. It has no
/// branch, as the dates of rows are often in no order.
constexpr CivilDate civil_from_days(std::int64_t days) {
  constexpr std::uint32_t kYearsPerQuarterDay = 2'939'745;  // 2^32 / 1461
  constexpr std::uint32_t kMonthsPerDay = 2141;             // 2^16 * 5 / 153
  constexpr std::uint32_t kStartOfMarch = 197'913;
  const auto quarter_days = static_cast<std::uint32_t>(4 * (days + kDaysFromMarchOfYearZero) + 3);
  const std::uint64_t years_of_century = std::uint64_t{quarter_days % 146'097 | 3} * kYearsPerQuarterDay;
  const std::uint32_t day_of_year = static_cast<std::uint32_t>(years_of_century) / (kYearsPerQuarterDay * 4);
  const std::uint32_t months = day_of_year * kMonthsPerDay + kStartOfMarch;
  const std::uint32_t is_next_year = (day_of_year + 512 - 306) / 512;  // From January, day 306, on.
  return {.year = static_cast<int>(quarter_days / 146'097 * 100 + (years_of_century >> 32) + is_next_year),
          .month = static_cast<int>((months >> 16) - 12 * is_next_year),
          .day = static_cast<int>((months & 0xffff) / kMonthsPerDay + 1)};
}

/// For a time from a day before the calendar on.
constexpr int second_of_day(std::int64_t micros) {
  const auto since_before_calendar = static_cast<std::uint64_t>(micros - (kFirstDay - 1) * kMicrosPerDay);
  return static_cast<int>(since_before_calendar / kMicrosPerSecond % kSecondsPerDay);
}

struct ClockFace {
  int hour;
  int minute;
  int second;

  static constexpr ClockFace at(std::int64_t micros) {
    const int seconds = second_of_day(micros);
    return {.hour = seconds / 3600, .minute = seconds / 60 % 60, .second = seconds % 60};
  }

  constexpr bool is_valid() const { return hour < 24 && minute < 60 && second < 60; }
  constexpr int seconds() const { return hour * 3600 + minute * 60 + second; }
};

/// Monday is 1.
constexpr int weekday_of(std::int64_t days) {
  return static_cast<int>(static_cast<std::uint32_t>(days - kFirstDay + 7) % 7) + 1;
}

}  // namespace pipec::rt
