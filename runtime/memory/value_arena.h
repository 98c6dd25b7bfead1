#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/memory/budget.h"
#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Holds what values point to, so that they outlive the batches that they came in. It never spills.
class ValueArena {
 public:
  explicit ValueArena(const Type* type) : layout_(type) {}

  /// Makes bitwise copies of values, `stride` words apart, borrow from the arena alone.
  void keep(Word* values, std::size_t stride, std::size_t count);
  /// Keeps memory for the next values.
  void clear();

  const RowLayout& layout() const { return layout_; }
  /// It depends on the values alone.
  std::size_t bytes() const { return bytes_; }

 private:
  void open_chunk(std::size_t least_bytes);

  RowLayout layout_;
  std::vector<Buffer> chunks_;
  std::size_t chunks_used_ = 0;
  std::span<std::byte> room_;
  std::size_t bytes_ = 0;
};

}  // namespace pipec::rt
