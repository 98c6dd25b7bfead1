// What plans may assume of every rank. Ranks can differ, and yet must all make the same plans.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pipec::rt {

struct Capacity {
  /// So much of a rank's memory is worth a further round or stage to save.
  std::int64_t notable_bytes() const { return std::min<std::int64_t>(least_budget / 32, 16 << 20); }

  std::int64_t least_budget = INT64_MAX;
  int most_threads = 1;
};

/// All ranks call it at once, when their threads and budgets are set.
void agree_on_capacity();
const Capacity& capacity();

}  // namespace pipec::rt
