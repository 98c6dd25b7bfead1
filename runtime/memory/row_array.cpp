#include "runtime/memory/row_array.h"

#include <algorithm>
#include <utility>

namespace pipec::rt {

bool RowArray::push_borrowed(Batch batch) {
  if ((count_ + batch.count) * words() * sizeof(Word) > rows_.size()) {
    reserve(std::max(count_ + batch.count, 2 * count_));
  }
  std::copy_n(batch.rows, batch.count * words(), rows_.data<Word>() + count_ * words());
  count_ += batch.count;
  return true;
}

bool RowArray::push(Batch batch) {
  push_borrowed(batch);
  heap_.keep(rows_.data<Word>() + (count_ - batch.count) * words(), words(), batch.count);
  return true;
}

void RowArray::reserve(std::size_t rows) {
  if (rows * words() * sizeof(Word) <= rows_.size()) return;
  Buffer larger(rows * words() * sizeof(Word));
  std::copy_n(rows_.data<Word>(), count_ * words(), larger.data<Word>());
  rows_ = std::move(larger);
}

void RowArray::clear() {
  count_ = 0;
  heap_.clear();
}

}  // namespace pipec::rt
