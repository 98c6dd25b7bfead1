#include "runtime/schedule/transposer.h"

#include <algorithm>

#include "runtime/memory/strided.h"
#include "runtime/schedule/row_origin.h"

namespace pipec::rt {
namespace {

/// Calls `push(first, count)` for parts of a batch that stay in cache.
bool push_in_parts(std::size_t rows, const auto& push) {
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    try {
      if (!push(first, std::min(kBatchRows, rows - first))) return false;
    } catch (RowError& error) {
      error.row += static_cast<std::int64_t>(first);
      throw;
    }
  }
  return true;
}

/// Loads the next part of a column while the consumer works on this one. Past the column's end it does no
/// harm.
void prefetch(const Word* first, std::size_t words) {
  constexpr std::size_t kLineWords = 8;
  constexpr int kSecondLevel = 2;
  for (std::size_t at = 0; at < words; at += kLineWords) __builtin_prefetch(first + at, 0, kSecondLevel);
}

}  // namespace

const Word* zero_column() {
  // Not const, so that it takes no room in the library's file.
  static Word zeros[(kMostColumnRows * sizeof(Reference) + kReadPadding) / sizeof(Word)];
  return zeros;
}

std::vector<const Word*> leaves_from(const Type* type, const Word* const* leaves, std::size_t row) {
  std::vector<const Word*> later;
  later.reserve(type->leaves.size());
  for (const Type::Leaf& leaf : type->leaves) later.push_back(*leaves++ + row * leaf.type->words);
  return later;
}

bool Transposer::push_as_rows(ColumnBatch batch, RowSink& sink) {
  const std::size_t row_words = type_->words;
  return push_in_parts(batch.count, [&](std::size_t first, std::size_t count) {
    if (type_->leaves.size() == 1) return sink.push({batch.leaves[0] + first * row_words, count});
    Word* const rows = room_for(count);
    for (std::size_t i = 0; i < type_->leaves.size(); ++i) {
      if (!demand_.uses(i)) continue;
      const std::size_t words = type_->leaves[i].type->words;
      const Word* const column = batch.leaves[i] + first * words;
      copy_strided({rows + type_->leaves[i].offset, row_words}, {column, words}, count, words);
      prefetch(column + count * words, count * words);
    }
    return sink.push({rows, count});
  });
}

bool Transposer::push_as_columns(Batch batch, RowSink& sink) {
  const std::size_t row_words = type_->words;
  return push_in_parts(batch.count, [&](std::size_t first, std::size_t count) {
    const Word* const rows = batch.rows + first * row_words;
    if (type_->leaves.size() == 1) return sink.push_columns({&rows, count});
    Word* column = room_for(count);
    leaves_.assign(type_->leaves.size(), zero_column());
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      if (!demand_.uses(i)) continue;
      const std::size_t words = type_->leaves[i].type->words;
      copy_strided({column, words}, {rows + type_->leaves[i].offset, row_words}, count, words);
      leaves_[i] = column;
      column += count * words;
    }
    return sink.push_columns({leaves_.data(), count});
  });
}

Word* Transposer::room_for(std::size_t rows) {
  words_.resize(std::max(words_.size(), rows * type_->words + kReadPadding / sizeof(Word)));
  return words_.data();
}

}  // namespace pipec::rt
