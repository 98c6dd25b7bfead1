#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/memory/budget.h"
#include "runtime/memory/page.h"
#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Holds rows as they come, in memory that stays in cache, until a counting sort by bucket makes a page of
/// just the right size. So no bucket ever has room of its own to waste.
class Staging {
 public:
  Staging(const Type* type, std::uint32_t bucket_count, std::size_t writers);

  const RowLayout& layout() const { return layout_; }
  bool empty() const { return count_ == 0; }

  /// Takes as many rows as fit, which is at least one if it is empty, and gives their number. They start
  /// `stride` words apart. Without `bucket_of_row`, all go to `bucket`.
  std::size_t add(Batch batch, std::size_t stride, const std::uint32_t* bucket_of_row, std::uint32_t bucket);
  /// Makes a page of the rows, of which there must be some, and starts afresh.
  std::shared_ptr<Page> seal();
  /// Gives up its memory, once it is empty.
  void release();

 private:
  /// First a bucket's rows and words of heap; then the words of the page where its next row and heap go.
  struct Cursor {
    std::uint32_t row;
    std::uint32_t heap;
  };

  /// Some staged rows, as the page will hold them.
  struct Stretch {
    std::size_t first;
    Batch rows;
    std::size_t row_words;
    const Word* heap;
    bool has_pointers;
  };

  std::size_t flatten_rows(Word* rows, std::size_t count);
  Buffer index_buckets(std::size_t row_words, Cursor* cursors) const;
  Buffer move_as_one();
  void move_by_bucket(const RowPacking& packing, Word* page, Cursor* cursors) const;
  void move_plain_rows(const Stretch& stretch, Word* page, Cursor* cursors) const;
  const Word* move_rows_and_heaps(const Stretch& stretch, Word* page, Cursor* cursors) const;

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
};

}  // namespace pipec::rt
