#include "runtime/values/time_zone.h"

#include <algorithm>
#include <chrono>

#include "runtime/values/calendar.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

const std::chrono::time_zone* locate(std::string_view name, Site site) {
  try {
    return std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    JobError error("there is no time zone " + quote_for_message(name), site);
    error.notes.emplace_back(R"(hint: use a name from the tz database, such as "Europe/London")");
    throw error;
  }
}

}  // namespace

TimeZone::TimeZone(std::string_view name, Site site) : rules_(locate(name, site)) {}

const TimeZone::Period& TimeZone::period_at(std::int64_t utc_micros) {
  const std::int64_t seconds = floor_divide(utc_micros, kMicrosPerSecond);
  // A binary search without branches, since the times of rows are often in no order.
  std::size_t at = 0;
  for (std::size_t count = periods_.size(); count > 1; count -= count / 2) {
    at += periods_[at + count / 2].begin <= seconds ? count / 2 : 0;
  }
  if (at < periods_.size() && periods_[at].begin <= seconds) {
    if (seconds < periods_[at].end) return periods_[at];
    ++at;
  }
  const std::chrono::sys_info info = static_cast<const std::chrono::time_zone*>(rules_)->get_info(
      std::chrono::sys_seconds(std::chrono::seconds(seconds)));
  return *periods_.insert(periods_.begin() + static_cast<std::ptrdiff_t>(at),
                          {.begin = info.begin.time_since_epoch().count(),
                           .end = info.end.time_since_epoch().count(),
                           .offset = info.offset.count(),
                           .abbreviation = info.abbrev});
}

std::int64_t TimeZone::to_utc(std::int64_t local_micros) {
  const auto offset_at = [this](std::int64_t micros) { return period_at(micros).offset * kMicrosPerSecond; };
  const std::int64_t before = offset_at(local_micros - kMicrosPerDay);
  const std::int64_t after = offset_at(local_micros - before);
  return local_micros - (after == before || offset_at(local_micros - after) == after ? after : before);
}

}  // namespace pipec::rt
