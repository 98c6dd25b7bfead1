#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace pipec::rt {

constexpr std::size_t round_up(std::size_t n, std::size_t unit) {
  return (n + unit - 1) / unit * unit;
}

/// The free stretches of an address space or a file. Neighbours merge.
class FreeExtents {
 public:
  struct Extent {
    std::size_t start;
    std::size_t size;
  };

  void add(Extent extent);
  /// The start of `size` bytes from the smallest extent that has them.
  std::optional<std::size_t> take(std::size_t size);
  /// Up to `most` bytes in whole, aligned units from the largest extent, or an empty Extent.
  Extent take_aligned(std::size_t unit, std::size_t most);

 private:
  void remove(Extent extent);

  std::map<std::size_t, std::size_t> size_by_start_;
  std::set<std::pair<std::size_t, std::size_t>> sizes_and_starts_;
};

}  // namespace pipec::rt
