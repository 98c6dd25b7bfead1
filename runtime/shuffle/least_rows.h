#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/memory/row_array.h"
#include "runtime/shuffle/key_hash.h"
#include "runtime/shuffle/key_order.h"
#include "runtime/shuffle/sort_radix.h"

namespace pipec::rt {

/// Keeps the rows that a stable sort would give first. Nearly all others are turned away by one digit.
class LeastRows final : public RowSink {
 public:
  /// `count` is at least one.
  LeastRows(const Type* row_type, const KeyOrder& order, std::size_t count);

  bool push(Batch batch) override;
  /// In sorted order.
  Batch finish();

 private:
  struct Key {
    const Word* row;
    Word digit;  // The first.
  };

  int compare(Key left, Key right) const;
  std::size_t pick(KeyedRows rows, const Word* digits, std::uint32_t* picks) const;
  void trim();

  KeyOrder order_;
  std::size_t count_;
  RowArray rows_;  // Once `is_full_`, it starts with the least `count_` rows as of the last trim, sorted.
  RowArray spare_rows_;
  std::vector<Word> picked_;
  RadixSorter sorter_;
  bool is_full_ = false;
  Word last_digit_ = 0;  // The first digit of the last of those.
};

}  // namespace pipec::rt
