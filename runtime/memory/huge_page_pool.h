#pragma once

#include <cstddef>
#include <mutex>

#include "runtime/memory/extents.h"

namespace pipec::rt {

inline constexpr std::size_t kHugePage = 2 << 20;

/// Blocks of any size, packed into huge pages. Freed blocks are used again before new memory is, since a
/// fault costs about as much as filling the page.
class HugePagePool {
 public:
  /// If the pool must grow past `resident_limit`, it gives its idle pages back to the system.
  void* take(std::size_t bytes, std::size_t resident_limit);
  void give_back(void* block, std::size_t bytes);

 private:
  void warm_up(std::size_t bytes);
  void cool_down(std::size_t resident_limit);

  std::mutex mutex_;
  FreeExtents warm_;  // May be resident.
  FreeExtents cold_;  // Whole huge pages that are not.
  std::size_t resident_ = 0;
};

}  // namespace pipec::rt
