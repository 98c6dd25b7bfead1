// The zones of the tz database, which is read on first use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"

namespace pipec::rt {

class TimeZone {
 public:
  /// A time during which the zone's clock is not reset, in seconds since 1970 in UTC.
  struct Period {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t offset;
    std::string abbreviation;
  };

  /// Throws a JobError if there is no zone of that name.
  TimeZone(std::string_view name, Site site);

  /// Valid until the zone is next used.
  const Period& period_at(std::int64_t utc_micros);

  /// A time that the clock showed twice is taken as the earlier. One that it skipped is read as if the clock
  /// had not been reset yet.
  std::int64_t to_utc(std::int64_t local_micros);

 private:
  const void* rules_;            // A std::chrono::time_zone, whose header is too heavy to include here.
  std::vector<Period> periods_;  // Those seen so far, in order: asking the rules is slow.
};

}  // namespace pipec::rt
