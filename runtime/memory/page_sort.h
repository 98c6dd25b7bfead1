#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/memory/row_layout.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {

/// Flattened rows, with their heaps in the same order.
struct StagedRows {
  /// So many more buckets must follow those of the rows, so that it can look ahead.
  static constexpr std::size_t kLookAhead = 16;

  const RowLayout& layout;
  Batch rows;
  std::uint32_t bucket_count;
  const std::uint32_t* buckets;
  const Word* heap;
  const std::uint32_t* heap_words;  // Of each row, or null if none has a heap.
};

/// Counting-sorts rows by bucket into pages of just the right size, packed if that pays. Many rows make a few
/// pages, each with a range of the buckets, so that the first can be freed while the last are yet to be read.
void sort_into_pages(const StagedRows& staged, Runs::Pages& pages);

}  // namespace pipec::rt
