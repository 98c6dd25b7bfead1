// Converts a column of short, plainly written numbers, eight rows at a time and without branches.
#pragma once

#include <bit>
#include <cstddef>

#include "runtime/abi/rows.h"
#include "runtime/io/csv/field_index.h"

namespace pipec::rt {

/// A set of the rows of one batch.
struct RowSet {
  Word bits[kBatchRows / 64] = {};

  void add(std::size_t row) { bits[row / 64] |= Word{1} << (row % 64); }

  /// In order, for as long as `visit` gives true.
  template <typename Visit>
  bool all_of(const Visit& visit) const {
    for (std::size_t word = 0; word < kBatchRows / 64; ++word) {
      for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
        if (!visit(64 * word + std::countr_zero(rest))) return false;
      }
    }
    return true;
  }
};

// These take an optional minus and up to 16 more characters. They write row i to `out[i * stride]`, and give
// the rows that they could not read, whose words are then garbage.

RowSet convert_ints(const Cells& cells, Word* out, std::size_t stride);

/// Correctly rounded. With `doubts_thousands`, a number with three decimals is among those left.
RowSet convert_floats(const Cells& cells, char decimal_mark, bool doubts_thousands, Word* out,
                      std::size_t stride);

}  // namespace pipec::rt
