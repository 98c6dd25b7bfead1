#include "runtime/shuffle/least_rows.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {

LeastRows::LeastRows(const Type* row_type, const KeyOrder& order, std::size_t count)
    : order_(order), count_(count), rows_(row_type), spare_rows_(row_type), sorter_(order) {}

bool LeastRows::push(Batch batch) {
  constexpr std::size_t kWorthTrimming = 16 << 10;
  return for_each_slice(batch, rows_.type()->words, [&](KeyedRows rows) {
    std::array<Word, kBatchRows> digits;
    order_.first_digits({rows.first, rows.count}, rows.stride, digits.data());
    std::array<std::uint32_t, kBatchRows> picks;
    const std::size_t count = pick(rows, digits.data(), picks.data());
    picked_.resize(count * rows.stride);
    gather_words(picked_.data(), rows.stride, count, rows.stride,
                 [&](std::size_t i) { return rows[picks[i]]; });
    rows_.push({picked_.data(), count});
    if (rows_.size() / 2 >= count_ && rows_.bytes() + rows_.size() >= kWorthTrimming) trim();
    return true;
  });
}

Batch LeastRows::finish() {
  trim();
  return rows_.rows();
}

int LeastRows::compare(Key left, Key right) const {
  if (left.digit != right.digit) return left.digit < right.digit ? -1 : 1;
  return order_.compare(left.row, right.row);
}

/// Lists the rows that may be among the least, and gives their number.
std::size_t LeastRows::pick(KeyedRows rows, const Word* digits, std::uint32_t* picks) const {
  const auto key_of = [&](std::size_t row) { return Key{rows[row], digits[row]}; };
  const auto pick_below = [&](Key bound, int order) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows.count; ++row) {
      if (compare(key_of(row), bound) < order) picks[count++] = row;
    }
    return count;
  };
  const Key kept = {is_full_ ? rows_.row(count_ - 1) : nullptr, last_digit_};

  // Where each row is the least yet, only the batch's own last rows can turn the others away.
  if (rows.count / 2 >= count_ && (!is_full_ || compare(key_of(rows.count - count_), kept) < 0)) {
    Key greatest = key_of(rows.count - count_);
    for (std::size_t row = rows.count - count_ + 1; row < rows.count; ++row) {
      if (compare(key_of(row), greatest) > 0) greatest = key_of(row);
    }
    if (!is_full_ || compare(greatest, kept) < 0) return pick_below(greatest, 1);
  }
  if (is_full_) return pick_below(kept, 0);
  std::iota(picks, picks + rows.count, 0);
  return rows.count;
}

void LeastRows::trim() {
  const std::span<const std::uint32_t> sorted = sorter_.sort(rows_);
  is_full_ = sorted.size() >= count_;
  spare_rows_.clear();
  for (const std::uint32_t row : sorted.first(std::min(count_, sorted.size()))) {
    spare_rows_.push({rows_.row(row), 1});
  }
  std::swap(rows_, spare_rows_);
  if (is_full_) order_.first_digits({rows_.row(count_ - 1), 1}, 0, &last_digit_);
}

}  // namespace pipec::rt
