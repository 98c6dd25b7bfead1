#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/memory/budget.h"
#include "runtime/memory/page.h"
#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Holds rows as they come, in memory that stays in cache, until they become pages of just the right size. So
/// no bucket ever has room of its own to waste.
class Staging {
 public:
  Staging(const Type* type, std::uint32_t bucket_count, std::size_t writers);

  const RowLayout& layout() const { return layout_; }
  bool empty() const { return count_ == 0; }

  /// Takes as many rows as fit, which is at least one if it is empty, and gives their number. They start
  /// `stride` words apart. Without `bucket_of_row`, all go to `bucket`.
  std::size_t add(Batch batch, std::size_t stride, const std::uint32_t* bucket_of_row, std::uint32_t bucket);
  /// Adds the rows, if there are any, to `pages`, and starts afresh.
  void seal(Runs::Pages& pages);
  /// Gives up its memory, once it is empty.
  void release();

 private:
  std::size_t flatten_rows(Word* rows, std::size_t count);
  std::shared_ptr<Page> move_as_one();

  RowLayout layout_;
  std::uint32_t bucket_count_;
  std::size_t capacity_;  // In bytes, of rows and heap together.
  std::size_t most_rows_;
  Buffer rows_;
  Buffer buckets_;  // Of each row.
  Buffer heap_;
  Buffer heap_words_;  // Of each row, once any has a heap.
  std::size_t count_ = 0;
  std::size_t heap_used_ = 0;
  bool streams_ = false;  // It writes a long column, whose pages will not be read again soon.
};

}  // namespace pipec::rt
