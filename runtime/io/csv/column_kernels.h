// Converts a column of Strings, or of short and plainly written numbers, eight rows at a time and without
// branches.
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

// These write row i to `out[i * stride]`. A row that they cannot read is left as garbage, and is in the
// result.

/// Doubled quotes stay doubled.
void convert_strings(const Cells& cells, Word* out, std::size_t stride);

/// Takes up to 16 characters: digits after an optional minus.
RowSet convert_ints(const Cells& cells, Word* out, std::size_t stride);

/// The same with a decimal mark, correctly rounded. With `doubts_thousands`, three decimals are not taken.
RowSet convert_floats(const Cells& cells, char decimal_mark, bool doubts_thousands, Word* out,
                      std::size_t stride);

}  // namespace pipec::rt
