#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/budget.h"
#include "runtime/memory/row_array.h"
#include "runtime/shuffle/key_order.h"

namespace pipec::rt {

/// Finds the stable order of rows that fit in cache, without moving them. It radix-sorts words made of the
/// leading bits in which the keys differ and a row number, and then does the same within each run of ties.
class RadixSorter {
 public:
  static constexpr std::size_t kBytesPerRow = 2 * sizeof(Word) + sizeof(std::uint32_t);

  explicit RadixSorter(const KeyOrder& order) : order_(order) {}

  /// The rows' numbers in sorted order, valid until the next call.
  std::span<const std::uint32_t> sort(const RowArray& rows);

 private:
  struct Ties {
    std::uint32_t first;
    std::uint32_t count;
    KeyOrder::Place place;
  };

  void refine(const RowArray& rows, Ties ties);

  KeyOrder order_;
  Buffer numbers_;
  Buffer items_;
  Buffer spare_items_;
  std::vector<Ties> unsorted_;
};

}  // namespace pipec::rt
