#include "runtime/shuffle/least_rows.h"

#include <algorithm>
#include <array>
#include <utility>

namespace pipec::rt {

LeastRows::LeastRows(const Type* row_type, const KeyOrder& order, std::size_t count)
    : order_(order), count_(count), rows_(row_type), spare_rows_(row_type), sorter_(order) {}

bool LeastRows::push(Batch batch) {
  constexpr std::size_t kWorthTrimming = 16 << 10;
  const std::size_t words = rows_.type()->words;
  const bool has_digits = order_.first().state == KeyOrder::Place::State::kDigit;
  std::array<Word, kBatchRows> digits = {};
  for (std::size_t done = 0; done < batch.count; done += kBatchRows) {
    const Batch part = {batch.rows + done * words, std::min(kBatchRows, batch.count - done)};
    if (has_digits) order_.digits(order_.first(), part, words, nullptr, digits.data());
    for (std::size_t i = 0; i < part.count; ++i) {
      if (digits[i] > last_digit_) continue;
      const Word* row = part.rows + i * words;
      if (is_full_ && digits[i] == last_digit_ && order_.compare(row, rows_.row(count_ - 1)) >= 0) continue;
      rows_.push({row, 1});
      if (rows_.size() >= 2 * count_ && rows_.bytes() + rows_.size() >= kWorthTrimming) trim();
    }
  }
  return true;
}

Batch LeastRows::finish() {
  trim();
  return rows_.rows();
}

void LeastRows::trim() {
  const std::span<const std::uint32_t> sorted = sorter_.sort(rows_);
  is_full_ = sorted.size() >= count_;
  spare_rows_.clear();
  for (const std::uint32_t row : sorted.first(std::min(count_, sorted.size())))
    spare_rows_.push({rows_.row(row), 1});
  std::swap(rows_, spare_rows_);
  if (!is_full_) return;
  const bool has_digits = order_.first().state == KeyOrder::Place::State::kDigit;
  last_digit_ = has_digits ? order_.digit(order_.first(), rows_.row(count_ - 1)) : 0;
}

}  // namespace pipec::rt
