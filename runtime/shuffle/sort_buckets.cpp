#include "runtime/shuffle/sort_buckets.h"

#include <algorithm>
#include <vector>

#include "runtime/memory/page_pins.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/shuffle/key_sampler.h"
#include "runtime/shuffle/order_check.h"
#include "runtime/shuffle/range_finder.h"
#include "runtime/shuffle/routed_shuffle.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kMostRanges = 1024;
constexpr std::size_t kSamplesPerRange = 8;
/// What rows point to counts for less if it is not copied: it is read only a few times.
constexpr std::size_t kPinnedDiscount = 8;

std::size_t largest_bucket() {
  return std::min<std::size_t>(6 << 20, task_memory_limit() / 2);
}

}  // namespace

BucketSorter::BucketSorter(const Type* row_type, const KeyOrder& order, SortOutput& output)
    : order_(order), output_(output), rows_(row_type), sorter_(order) {}

bool BucketSorter::sort(const Runs& runs, BucketRange buckets) {
  BucketReader reader(runs, buckets);
  PagePins pins(runs, buckets);
  for (std::uint32_t bucket = buckets.first; bucket < buckets.end; ++bucket) {
    if (!sort_bucket(reader, bucket, pins.renew())) return false;
  }
  return true;
}

bool BucketSorter::sort_bucket(BucketReader& reader, std::uint32_t bucket, bool is_pinned) {
  pipe_check_interrupt();
  const std::size_t count = reader.rows(bucket);
  if (count == 0) return true;
  const std::size_t row_bytes = count * rows_.type()->words * sizeof(Word);
  const std::size_t heap_bytes = reader.bytes(bucket) - row_bytes;
  const std::size_t bytes =
      row_bytes + count * RadixSorter::kBytesPerRow + heap_bytes / (is_pinned ? kPinnedDiscount : 1);
  if (bytes > largest_bucket()) {
    OrderCheck check(order_, rows_.type());
    return reader.read(bucket, check) ? reader.read(bucket, output_) : sort_by_ranges(reader, bucket, bytes);
  }

  rows_.clear();
  rows_.reserve(count);
  SinkOf borrower([&](Batch batch) { return rows_.push_borrowed(batch); });
  reader.read(bucket, is_pinned ? static_cast<RowSink&>(borrower) : rows_);
  return output_.push_picked(rows_.rows(), sorter_.sort(rows_).data());
}

bool BucketSorter::sort_by_ranges(BucketReader& reader, std::uint32_t bucket, std::size_t bytes) {
  const std::size_t wanted = std::min(bytes / std::min(kBucketBytes, largest_bucket() / 4), kMostRanges);
  KeySampler sampler(order_.key(), rows_.type(), {2 * kSamplesPerRange * wanted, largest_bucket()});
  reader.read(bucket, sampler);

  const RowArray& keys = sampler.keys();
  const std::span<const std::uint32_t> sorted = sorter_.sort(keys);
  std::vector<const Word*> splitters;
  for (std::size_t i = 1; i < wanted; ++i) {
    const Word* key = keys.row(sorted[i * sorted.size() / wanted]);
    if (splitters.empty() || order_.compare(splitters.back(), key) != 0) splitters.push_back(key);
  }
  const RangeFinder finder(order_, splitters);
  RoutedWriter writer(
      rows_.type(), rows_.type(), finder.range_count(),
      [&](Batch rows, std::uint32_t* ranges) { finder.find(rows, rows_.type()->words, ranges); });
  reader.read(bucket, writer);

  const RunsPtr ranges = writer.finish().front();
  BucketReader range_reader(*ranges, ranges->all());
  PagePins pins(*ranges, ranges->all());
  for (std::uint32_t range = 0; range < finder.range_count(); ++range) {
    const bool has_one_key = range % 2 == 1;
    if (!(has_one_key ? range_reader.read(range, output_) : sort_bucket(range_reader, range, pins.renew())))
      return false;
  }
  return true;
}

}  // namespace pipec::rt
