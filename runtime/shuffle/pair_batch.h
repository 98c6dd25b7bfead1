#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/memory/strided.h"
#include "runtime/schedule/row_origin.h"

namespace pipec::rt {

/// Puts rows together in pairs, which borrow from them, and pushes those in batches.
class PairBatch {
 public:
  /// One half of each pair. With a stride of zero, all pairs have the same.
  using Half = Strided<const Word>;

  PairBatch(const Type* pair, RowSink& sink)
      : left_words_(pair->parts[0]->words),
        words_(pair->words),
        sink_(sink),
        pairs_(kBatchRows * words_ + 1) {}

  /// These give false if the sink stopped.
  bool add(Half left, Half right, std::size_t count) {
    for (std::size_t done = 0; done < count;) {
      const std::size_t taken = std::min(count - done, kBatchRows - count_);
      Word* pairs = pairs_.data() + count_ * words_;
      copy_strided({pairs, words_}, {left[done], left.stride}, taken, left_words_);
      copy_strided({pairs + left_words_, words_}, {right[done], right.stride}, taken, words_ - left_words_);
      done += taken;
      count_ += taken;
      if (count_ == kBatchRows && !flush()) return false;
    }
    return true;
  }

  /// Pairs each of `many` with all of `few`, which fit in a batch. `many` is the left half if `is_left`.
  bool add_product(Batch many, Batch few, bool is_left) {
    const std::size_t many_words = is_left ? left_words_ : words_ - left_words_;
    const std::size_t few_words = words_ - many_words;
    Word* const of_many = pairs_.data() + (is_left ? 0 : left_words_);
    Word* const of_few = pairs_.data() + (is_left ? left_words_ : 0);
    for (std::size_t done = 0; done < many.count;) {
      const std::size_t taken = std::min(many.count - done, kBatchRows / few.count);
      for (std::size_t i = 0; i < few.count; ++i) {
        const std::size_t stride = few.count * words_;
        copy_strided({of_many + i * words_, stride}, {many.rows + done * many_words, many_words}, taken,
                     many_words);
        if (done == 0)
          copy_strided({of_few + i * words_, stride}, {few.rows + i * few_words, 0}, taken, few_words);
      }
      done += taken;
      count_ = taken * few.count;
      if (!flush()) return false;
    }
    return true;
  }

  bool flush() {
    return count_ == 0 || push_without_origin(sink_, {pairs_.data(), std::exchange(count_, 0)});
  }

 private:
  std::size_t left_words_;
  std::size_t words_;
  RowSink& sink_;
  std::vector<Word> pairs_;
  std::size_t count_ = 0;
};

}  // namespace pipec::rt
