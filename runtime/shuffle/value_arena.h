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

  /// Makes a bitwise copy of a value borrow from the arena alone.
  void keep(Word* value) {
    const std::size_t size = layout_.heap_bytes(value);
    if (size > room_) add_block(size);
    next_ = layout_.flatten(value, next_);
    room_ -= size;
    bytes_ += size;
  }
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
