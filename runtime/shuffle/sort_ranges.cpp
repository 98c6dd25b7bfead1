#include "runtime/shuffle/sort_ranges.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "runtime/abi/entry_points.h"
#include "runtime/shuffle/sort_buckets.h"

namespace pipec::rt {
namespace {

using Point = SortSample::Point;

/// With more, the slices of a page would be too short to read quickly.
constexpr double kMostBuckets = 2048;

int automatic_partitions(double bytes) {
  constexpr double kWorthATask = 1 << 20;
  constexpr double kUsualSize = 32 << 20;
  constexpr double kEnoughForAHost = 32;
  const double wanted = std::max(std::min(bytes / kWorthATask, kEnoughForAHost), bytes / kUsualSize);
  return static_cast<int>(std::clamp(wanted, 1.0, kMostBuckets));
}

/// Cuts points, which come after `rows_before` rows, into `count` stretches of about equal rows. A key with
/// many rows makes its stretch long, and the others share what is left.
std::vector<std::span<const Point>> cut_evenly(std::span<const Point> points, double rows_before,
                                               std::size_t count) {
  std::vector<std::span<const Point>> stretches;
  for (; count > 0 && !points.empty(); --count) {
    const double target = rows_before + (points.back().rows_so_far - rows_before) / double(count);
    auto last = std::ranges::lower_bound(points.first(points.size() - 1), target, {}, &Point::rows_so_far);
    if (last != points.begin() && target - last[-1].rows_so_far < last->rows_so_far - target) --last;
    stretches.emplace_back(points.begin(), last + 1);
    points = {last + 1, points.end()};
    rows_before = last->rows_so_far;
  }
  return stretches;
}

}  // namespace

SortRanges::SortRanges(const SortSample& sample, const KeyOrder& order, std::int64_t wanted_partitions)
    : sample_size_(sample.size()) {
  const bool automatic = wanted_partitions == kAutomatic;
  const auto stretches =
      cut_evenly(sample.points(), 0, automatic ? automatic_partitions(sample.bytes()) : wanted_partitions);
  shares_.resize(automatic ? std::max<std::size_t>(stretches.size(), 1) : wanted_partitions);

  const double bytes = sample.bytes() + sample.rows() * RadixSorter::kBytesPerRow;
  const double buckets = std::min(bytes / BucketSorter::kBucketBytes, kMostBuckets);
  buckets_per_partition_ = std::max(1U, static_cast<std::uint32_t>(buckets / partitions()));

  // A splitter is the last key of its bucket, which has the ranges up to it and equal to it.
  std::vector<const Word*> splitters;
  double rows_before = 0;
  for (std::size_t partition = 0; partition < stretches.size(); ++partition) {
    auto bucket = static_cast<std::uint32_t>(partition * buckets_per_partition_);
    for (const auto& points : cut_evenly(stretches[partition], rows_before, buckets_per_partition_)) {
      splitters.push_back(sample.key(points.back()));
      bucket_of_range_.insert(bucket_of_range_.end(), 2, bucket++);
    }
    const double rows_so_far = stretches[partition].back().rows_so_far;
    shares_[partition] = (rows_so_far - rows_before) / sample.rows();
    rows_before = rows_so_far;
  }
  bucket_of_range_.push_back(bucket_of_range_.empty() ? 0 : bucket_of_range_.back());
  finder_.emplace(order, splitters);
}

void SortRanges::route(Batch rows, std::size_t row_words, std::uint32_t* buckets) const {
  finder_->find(rows, row_words, buckets);
  for (std::size_t i = 0; i < rows.count; ++i) buckets[i] = bucket_of_range_[buckets[i]];
}

bool SortRanges::foretold(const std::vector<std::int64_t>& rows_by_partition) const {
  const double rows = std::accumulate(rows_by_partition.begin(), rows_by_partition.end(), 0.0);
  for (std::size_t partition = 0; partition < shares_.size(); ++partition) {
    const double share = shares_[partition];
    const double sampling_error = std::sqrt(share / double(std::max<std::size_t>(sample_size_, 1)));
    if (double(rows_by_partition[partition]) > rows * (1.15 * share + 5 * sampling_error)) return false;
  }
  return true;
}

}  // namespace pipec::rt
