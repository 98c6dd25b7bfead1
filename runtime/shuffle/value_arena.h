#pragma once

#include <cstddef>
#include <vector>

#include "runtime/memory/budget.h"
#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Holds what a table's keys and values point to, so that they outlive the batches that they came in.
class ValueArena {
 public:
  explicit ValueArena(const Type* type) : layout_(type) {}

  /// Makes bitwise copies of values, `stride` words apart, borrow from the arena alone.
  void keep(Word* values, std::size_t stride, std::size_t count);
  void clear();
  std::size_t bytes() const { return bytes_; }

 private:
  void add_block(std::size_t least_bytes);

  RowLayout layout_;
  std::vector<Buffer> blocks_;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace pipec::rt
