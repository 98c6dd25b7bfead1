#pragma once

#include <cstddef>

#include "runtime/memory/row_array.h"
#include "runtime/memory/runs.h"
#include "runtime/shuffle/key_order.h"
#include "runtime/shuffle/sort_radix.h"

namespace pipec::rt {

/// Sorts rows at rest, stably and a bucket at a time, so a sink that stops leaves the rest unsorted. A bucket
/// too large for the cache is first cut into ranges of keys, which spill like any Runs; a range of one key
/// needs no sorting, however many rows it has.
class BucketSorter {
 public:
  /// The size of bucket that it sorts best.
  static constexpr std::size_t kBucketBytes = 384 << 10;

  /// Of each row, `sink` gets the last `output_words`.
  BucketSorter(const Type* row_type, const KeyOrder& order, std::size_t output_words, RowSink& sink);

  /// Gives false if the sink stopped.
  bool sort(const Runs& runs, BucketRange buckets);

 private:
  bool sort_bucket(BucketReader& reader, std::uint32_t bucket);
  bool sort_by_ranges(BucketReader& reader, std::uint32_t bucket, std::size_t bytes);
  bool is_sorted(BucketReader& reader, std::uint32_t bucket) const;
  bool emit_as_it_is(BucketReader& reader, std::uint32_t bucket);
  /// Pushes rows `picks[0]`, `picks[1]`, ..., or consecutive rows if `picks` is null.
  bool emit(Batch rows, const std::uint32_t* picks);

  KeyOrder order_;
  std::size_t output_words_;
  RowSink& sink_;
  RowArray rows_;
  RadixSorter sorter_;
  Buffer output_;
};

}  // namespace pipec::rt
