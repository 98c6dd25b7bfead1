#pragma once

#include <cstddef>

#include "runtime/memory/budget.h"
#include "runtime/memory/value_arena.h"

namespace pipec::rt {

/// Working memory for deeply borrowed copies of rows, side by side. It counts against the budget and never
/// spills. Rows move when it grows, but what they point to does not.
class RowArray final : public RowSink {
 public:
  explicit RowArray(const Type* type) : heap_(type) {}

  bool push(Batch batch) override;
  /// Copies only the rows. The caller keeps what they point to in place.
  bool push_borrowed(Batch batch);
  void reserve(std::size_t rows);
  /// Keeps memory for the next rows.
  void clear();

  const Type* type() const { return heap_.layout().type(); }
  std::size_t size() const { return count_; }
  /// Of the rows and their heap.
  std::size_t bytes() const { return count_ * words() * sizeof(Word) + heap_.bytes(); }
  const Word* row(std::size_t index) const { return rows_.data<Word>() + index * words(); }
  Batch rows() const { return {row(0), count_}; }

 private:
  std::size_t words() const { return heap_.layout().words(); }

  Buffer rows_;
  std::size_t count_ = 0;
  ValueArena heap_;
};

}  // namespace pipec::rt
