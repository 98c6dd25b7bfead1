#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/shuffle/range_finder.h"
#include "runtime/shuffle/sort_sample.h"

namespace pipec::rt {

/// Cuts the keys of a sort into partitions of about equal size, and each of those into buckets that fit in
/// cache. Equal keys always share a bucket.
class SortRanges {
 public:
  /// `wanted_partitions` may be kAutomatic.
  SortRanges(const SortSample& sample, const KeyOrder& order, std::int64_t wanted_partitions);

  int partitions() const { return static_cast<int>(shares_.size()); }
  std::uint32_t buckets_per_partition() const { return buckets_per_partition_; }
  /// For at most kBatchRows rows.
  void route(Batch rows, std::size_t row_words, std::uint32_t* buckets) const;
  /// Whether no partition got far more rows than the sample foretold.
  bool foretold(const std::vector<std::int64_t>& rows_by_partition) const;

 private:
  std::uint32_t buckets_per_partition_ = 1;
  std::vector<double> shares_;  // Of the rows, by partition.
  std::size_t sample_size_;
  std::vector<std::uint32_t> bucket_of_range_;
  std::optional<RangeFinder> finder_;
};

}  // namespace pipec::rt
