#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/schedule/row_origin.h"
#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {

/// Puts rows together in pairs, which borrow from them, and pushes those in batches.
class PairBatch {
 public:
  /// One half of each pair. With a stride of zero, all pairs have the same.
  struct Half {
    const Word* rows;
    std::size_t stride;
  };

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
      gather_words(pairs, words_, taken, left_words_,
                   [=](std::size_t i) { return left.rows + (done + i) * left.stride; });
      gather_words(pairs + left_words_, words_, taken, words_ - left_words_,
                   [=](std::size_t i) { return right.rows + (done + i) * right.stride; });
      done += taken;
      count_ += taken;
      if (count_ == kBatchRows && !flush()) return false;
    }
    return true;
  }

  bool flush() {
    try {
      return count_ == 0 || sink_.push({pairs_.data(), std::exchange(count_, 0)});
    } catch (const RowError& error) {
      throw JobError(error);  // A pair comes from no one line of a file.
    }
  }

 private:
  std::size_t left_words_;
  std::size_t words_;
  RowSink& sink_;
  std::vector<Word> pairs_;
  std::size_t count_ = 0;
};

}  // namespace pipec::rt
