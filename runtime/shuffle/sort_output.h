#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/shuffle/key_hash.h"
#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {

/// Passes on sorted pairs, or only their values.
class SortOutput final : public RowSink {
 public:
  SortOutput(const Type* pair, const Type* output, RowSink& sink)
      : pair_words_(pair->words), words_(output->words), sink_(sink), rows_(kBatchRows * words_) {}

  bool push(Batch pairs) override {
    if (words_ == pair_words_) return pairs.count == 0 || sink_.push(pairs);
    return gather(pairs, [](std::size_t i) { return i; });
  }

  /// Pushes pairs `picks[0]`, `picks[1]`, ...
  bool push_picked(Batch pairs, const std::uint32_t* picks) {
    return gather(pairs, [picks](std::size_t i) { return picks[i]; });
  }

 private:
  bool gather(Batch pairs, auto pick) {
    const Word* tails = pairs.rows + (pair_words_ - words_);
    for (std::size_t done = 0; done < pairs.count; done += kBatchRows) {
      const std::size_t count = std::min(kBatchRows, pairs.count - done);
      gather_words(rows_.data(), words_, count, words_,
                   [=, stride = pair_words_](std::size_t i) { return tails + pick(done + i) * stride; });
      if (!sink_.push({rows_.data(), count})) return false;
    }
    return true;
  }

  std::size_t pair_words_;
  std::size_t words_;
  RowSink& sink_;
  std::vector<Word> rows_;
};

}  // namespace pipec::rt
