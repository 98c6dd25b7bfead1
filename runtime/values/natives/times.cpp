// The natives of stdlib/time.pipe, and of parsing.pipe for times.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/values/compiled_cache.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/time_layout.h"
#include "runtime/values/time_text.h"
#include "runtime/values/time_zone.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kUtc = "UTC";
constexpr std::string_view kIsoTimestamp = "ISO 8601";
constexpr std::string_view kIsoDate = "%Y-%m-%d";

[[noreturn]] void fail_outside_calendar(Site site) {
  throw JobError("the result lies outside the years 1 to 9999", site);
}

TimeZone& zone_named(const String& name, Site site) {
  return CompiledCache<TimeZone>::of(name, site);
}

/// A mistake in the format is an error, not text that does not fit.
std::optional<ClockTime> read_time(const String& spaced_text, const String& spelling, Site site) {
  const std::string_view text = trim_spaces(spaced_text.view());
  const std::string_view format = spelling.view();
  if (format == kIsoTimestamp) return parse_iso_time(text);
  if (const auto micros = CompiledCache<TimeLayout>::of(spelling, site).read(text)) return ClockTime{*micros};
  const std::optional<ClockTime> time = parse_time(text, format);
  if (const std::string_view unknown = time ? "" : unknown_parse_directive(format); !unknown.empty()) {
    fail_unknown_directive(unknown, site);
  }
  return time;
}

}  // namespace

extern "C" {

std::int64_t pipe_date(std::int64_t year, std::int64_t month, std::int64_t day, Site site) {
  if (!is_valid_date(year, month, day)) {
    throw JobError(fmt::format("there is no Date with year {}, month {} and day {}", year, month, day), site);
  }
  return days_from_civil({static_cast<int>(year), static_cast<int>(month), static_cast<int>(day)});
}

std::int64_t pipe_plus_months(std::int64_t days, std::int64_t months, Site site) {
  const CivilDate date = civil_from_days(days);
  const int since_year_zero = date.year * 12 + date.month - 1;
  if (months < 12 - since_year_zero || months >= 10'000 * 12 - since_year_zero) fail_outside_calendar(site);
  const int year = (since_year_zero + static_cast<int>(months)) / 12;
  const int month = (since_year_zero + static_cast<int>(months)) % 12 + 1;
  return days_from_civil({year, month, std::min(date.day, days_in_month(year, month))});
}

std::int64_t pipe_to_zone_clock(std::int64_t micros, const String* zone, Site site) {
  const std::int64_t local = micros + zone_named(*zone, site).period_at(micros).offset * kMicrosPerSecond;
  if (!is_timestamp_in_range(local)) fail_outside_calendar(site);
  return local;
}

std::int64_t pipe_from_zone_clock(std::int64_t local, const String* zone, Site site) {
  const std::int64_t micros = zone_named(*zone, site).to_utc(local);
  if (!is_timestamp_in_range(micros)) fail_outside_calendar(site);
  return micros;
}

void pipe_format_time(String* result, std::int64_t micros, const String* pattern, const String* zone,
                      Site site) {
  static constinit const TimeZone::Period kAlwaysUtc = {};
  const bool is_utc = zone->view() == kUtc;
  const TimeZone::Period& period = is_utc ? kAlwaysUtc : zone_named(*zone, site).period_at(micros);
  const ClockTime clock = {micros + period.offset * kMicrosPerSecond, period.offset};
  if (!is_timestamp_in_range(clock.local_micros)) fail_outside_calendar(site);
  TextBuffer text;
  if (const TimeLayout& layout = CompiledCache<TimeLayout>::of(*pattern, site); !layout.is_empty()) {
    text.write_within(TimeLayout::kRoom, [&](char* out) { return layout.write(out, clock.local_micros); });
  } else {
    append_time(text, pattern->view(), clock, is_utc ? kUtc : period.abbreviation, site);
  }
  *result = text.to_string();
}

void pipe_to_date_option(OptionalWord* result, const String* text, const String* format, Site site) {
  if (std::int64_t days = 0; format->view() == kIsoDate && parse_iso_date(text->view(), days)) {
    *result = {1, static_cast<Word>(days)};
    return;
  }
  const std::optional<ClockTime> time = read_time(*text, *format, site);
  *result = time ? OptionalWord{1, static_cast<Word>(time->days())} : OptionalWord{};
}

void pipe_to_timestamp_option(OptionalWord* result, const String* text, const String* format,
                              const String* zone_name, Site site) {
  TimeZone* zone = zone_name->view() == kUtc ? nullptr : &zone_named(*zone_name, site);
  *result = {};
  const std::optional<ClockTime> time = read_time(*text, *format, site);
  if (!time) return;
  const std::int64_t micros =
      zone == nullptr || time->offset_seconds ? time->utc_micros() : zone->to_utc(time->local_micros);
  if (is_timestamp_in_range(micros)) *result = {1, static_cast<Word>(micros)};
}

}  // extern "C"
}  // namespace pipec::rt
