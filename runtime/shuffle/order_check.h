#pragma once

#include <cstddef>

#include "runtime/memory/row_array.h"
#include "runtime/shuffle/key_order.h"

namespace pipec::rt {

/// Watches whether rows come in the order of their keys, and stops its producer once they do not.
class OrderCheck final : public RowSink {
 public:
  OrderCheck(const KeyOrder& order, const Type* row_type)
      : order_(order), row_words_(row_type->words), last_key_(order.key()) {}

  bool push(Batch batch) override {
    if (!holds_ || batch.count == 0) return holds_;
    holds_ = (last_key_.size() == 0 || order_.compare(last_key_.row(0), batch.rows) <= 0) &&
             order_.is_sorted(batch, row_words_);
    last_key_.clear();
    last_key_.push({batch.rows + (batch.count - 1) * row_words_, 1});
    return holds_;
  }

  bool holds() const { return holds_; }
  /// Empty before the first row.
  const RowArray& last_key() const { return last_key_; }

 private:
  KeyOrder order_;
  std::size_t row_words_;
  RowArray last_key_;
  bool holds_ = true;
};

}  // namespace pipec::rt
