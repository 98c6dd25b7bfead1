#include "runtime/shuffle/sort_buckets.h"

#include <algorithm>
#include <vector>

#include "runtime/schedule/interrupt.h"
#include "runtime/shuffle/key_sampler.h"
#include "runtime/shuffle/range_finder.h"
#include "runtime/shuffle/routed_shuffle.h"
#include "runtime/shuffle/sink_of.h"
#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kMostRanges = 1024;
constexpr std::size_t kSamplesPerRange = 8;

std::size_t largest_bucket() {
  return std::min<std::size_t>(6 << 20, task_memory_limit() / 2);
}

}  // namespace

BucketSorter::BucketSorter(const Type* row_type, const KeyOrder& order, std::size_t output_words,
                           RowSink& sink)
    : order_(order),
      output_words_(output_words),
      sink_(sink),
      rows_(row_type),
      sorter_(order),
      output_(kBatchRows * output_words * sizeof(Word)) {}

bool BucketSorter::sort(const Runs& runs, BucketRange buckets) {
  BucketReader reader(runs, buckets);
  for (std::uint32_t bucket = buckets.first; bucket < buckets.end; ++bucket) {
    if (!sort_bucket(reader, bucket)) return false;
  }
  return true;
}

bool BucketSorter::sort_bucket(BucketReader& reader, std::uint32_t bucket) {
  pipe_check_interrupt();
  const std::size_t count = reader.rows(bucket);
  if (count == 0) return true;
  const std::size_t bytes = reader.bytes(bucket) + count * RadixSorter::kBytesPerRow;
  if (bytes > largest_bucket()) {
    return is_sorted(reader, bucket) ? emit_as_it_is(reader, bucket) : sort_by_ranges(reader, bucket, bytes);
  }

  rows_.clear();
  rows_.reserve(count);
  reader.read(bucket, rows_);
  return emit(rows_.rows(), sorter_.sort(rows_).data());
}

bool BucketSorter::is_sorted(BucketReader& reader, std::uint32_t bucket) const {
  const std::size_t words = rows_.type()->words;
  RowArray last_key(order_.key());
  SinkOf checker([&](Batch batch) {
    if (last_key.size() > 0 && order_.compare(last_key.row(0), batch.rows) > 0) return false;
    last_key.clear();
    last_key.push({batch.rows + (batch.count - 1) * words, 1});
    return order_.is_sorted(batch, words);
  });
  return reader.read(bucket, checker);
}

bool BucketSorter::emit_as_it_is(BucketReader& reader, std::uint32_t bucket) {
  SinkOf emitter([&](Batch batch) { return emit(batch, nullptr); });
  return reader.read(bucket, emitter);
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
  for (std::uint32_t range = 0; range < finder.range_count(); ++range) {
    const bool has_one_key = range % 2 == 1;
    if (!(has_one_key ? emit_as_it_is(range_reader, range) : sort_bucket(range_reader, range))) return false;
  }
  return true;
}

bool BucketSorter::emit(Batch rows, const std::uint32_t* picks) {
  const std::size_t row_words = rows_.type()->words;
  const Word* values = rows.rows + (row_words - output_words_);
  Word* output = output_.data<Word>();
  for (std::size_t done = 0; done < rows.count; done += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, rows.count - done);
    gather_words(output, output_words_, count, output_words_, [=](std::size_t i) {
      return values + (picks != nullptr ? picks[done + i] : done + i) * row_words;
    });
    if (!sink_.push({output, count})) return false;
  }
  return true;
}

}  // namespace pipec::rt
