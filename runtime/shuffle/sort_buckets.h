#pragma once

#include <cstddef>

#include "runtime/memory/row_array.h"
#include "runtime/memory/runs.h"
#include "runtime/shuffle/key_order.h"
#include "runtime/shuffle/sort_output.h"
#include "runtime/shuffle/sort_radix.h"

namespace pipec::rt {

/// Sorts rows at rest, stably and a bucket at a time, so a sink that stops leaves the rest unsorted. A bucket
/// too large for the cache is first cut into ranges of keys, which spill like any Runs; a range of one key
/// needs no sorting, however many rows it has.
class BucketSorter {
 public:
  /// The size of bucket that it sorts best.
  static constexpr std::size_t kBucketBytes = 384 << 10;

  BucketSorter(const Type* row_type, const KeyOrder& order, SortOutput& output);

  /// Gives false if the sink stopped.
  bool sort(const Runs& runs, BucketRange buckets);

 private:
  /// If `is_pinned`, what the rows point to stays where it is.
  bool sort_bucket(BucketReader& reader, std::uint32_t bucket, bool is_pinned);
  bool sort_by_ranges(BucketReader& reader, std::uint32_t bucket, std::size_t bytes);

  KeyOrder order_;
  SortOutput& output_;
  RowArray rows_;
  RadixSorter sorter_;
};

}  // namespace pipec::rt
