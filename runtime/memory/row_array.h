#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/memory/budget.h"
#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Working memory for deeply borrowed copies of rows, side by side. It counts against the budget and never
/// spills. Rows move when it grows, but what they point to does not.
class RowArray final : public RowSink {
 public:
  explicit RowArray(const Type* type) : layout_(type) {}

  bool push(Batch batch) override;
  /// Copies only the rows. The caller keeps what they point to in place.
  bool push_borrowed(Batch batch);
  void reserve(std::size_t rows);
  /// Keeps memory for the next rows.
  void clear();

  const Type* type() const { return layout_.type(); }
  std::size_t size() const { return count_; }
  /// Of the rows and their heap.
  std::size_t bytes() const { return count_ * layout_.row_bytes() + heap_bytes_; }
  const Word* row(std::size_t index) const { return rows_.data<Word>() + index * layout_.words(); }
  Batch rows() const { return {row(0), count_}; }

 private:
  void open_chunk(std::size_t bytes);

  RowLayout layout_;
  Buffer rows_;
  std::size_t count_ = 0;
  std::vector<Buffer> chunks_;  // Of the heap.
  std::size_t chunks_used_ = 0;
  std::span<std::byte> free_heap_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace pipec::rt
