#include "runtime/memory/extents.h"

#include <algorithm>
#include <iterator>

namespace pipec::rt {

void FreeExtents::add(Extent extent) {
  if (extent.size == 0) return;
  if (const auto next = size_by_start_.find(extent.start + extent.size); next != size_by_start_.end()) {
    extent.size += next->second;
    remove({next->first, next->second});
  }
  if (const auto next = size_by_start_.lower_bound(extent.start); next != size_by_start_.begin()) {
    const auto [start, size] = *std::prev(next);
    if (start + size == extent.start) {
      extent = {start, size + extent.size};
      remove({start, size});
    }
  }
  size_by_start_.emplace(extent.start, extent.size);
  sizes_and_starts_.emplace(extent.size, extent.start);
}

std::optional<std::size_t> FreeExtents::take(std::size_t size) {
  const auto best = sizes_and_starts_.lower_bound({size, 0});
  if (best == sizes_and_starts_.end()) return std::nullopt;
  const auto [found_size, start] = *best;
  remove({start, found_size});
  add({start + size, found_size - size});
  return start;
}

FreeExtents::Extent FreeExtents::take_aligned(std::size_t unit, std::size_t most) {
  if (sizes_and_starts_.empty()) return {};
  const auto [size, start] = *sizes_and_starts_.rbegin();
  const std::size_t first = round_up(start, unit);
  const std::size_t end = std::min((start + size) / unit * unit, first + round_up(most, unit));
  if (first >= end) return {};
  remove({start, size});
  add({start, first - start});
  add({end, start + size - end});
  return {first, end - first};
}

void FreeExtents::remove(Extent extent) {
  size_by_start_.erase(extent.start);
  sizes_and_starts_.erase({extent.size, extent.start});
}

}  // namespace pipec::rt
