#include "runtime/memory/staging.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "runtime/memory/page_sort.h"
#include "runtime/memory/strided.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kSmallestCapacity = 4 << 10;

/// Larger pages have longer slices, which are quicker to read; smaller ones are quicker to sort.
std::size_t page_capacity(std::uint32_t bucket_count, std::size_t writers) {
  constexpr std::size_t kSliceBytes = 16 << 10;
  constexpr std::size_t kSmallest = 256 << 10;
  // On disk, each slice is a read of its own, and only its place in the index takes memory.
  const std::size_t largest = memory_has_run_short() ? 32 << 20 : 4 << 20;
  return std::min(std::clamp(bucket_count * kSliceBytes, kSmallest, largest),
                  task_memory_limit() / 3 / writers);
}

}  // namespace

Staging::Staging(const Type* type, std::uint32_t bucket_count, std::size_t writers)
    : layout_(type),
      bucket_count_(bucket_count),
      capacity_(std::max({page_capacity(bucket_count, writers), layout_.row_bytes(), kSmallestCapacity})),
      most_rows_(capacity_ / std::max(layout_.row_bytes(), sizeof(Word))) {}

std::size_t Staging::add(Batch batch, std::size_t stride, const std::uint32_t* bucket_of_row,
                         std::uint32_t bucket) {
  if (rows_.data() == nullptr) {
    rows_ = Buffer(most_rows_ * layout_.row_bytes());
    if (bucket_count_ > 1) buckets_ = Buffer((most_rows_ + StagedRows::kLookAhead) * sizeof(std::uint32_t));
  }
  std::size_t count = std::min({batch.count, most_rows_ - count_, kBatchRows});
  const std::size_t words = layout_.words();
  Word* rows = rows_.data<Word>() + count_ * words;
  if (streams_) {
    stream_words(rows, {batch.rows, stride}, count);
  } else {
    copy_strided({rows, words}, {batch.rows, stride}, count, words);
  }
  if (heap_used_ > 0 || layout_.has_heap({rows, count}, words)) count = flatten_rows(rows, count);

  if (bucket_count_ > 1) {
    std::uint32_t* buckets = buckets_.data<std::uint32_t>() + count_;
    bucket_of_row != nullptr ? std::copy_n(bucket_of_row, count, buckets)
                             : std::fill_n(buckets, count, bucket);
  }
  count_ += count;
  return count;
}

std::size_t Staging::flatten_rows(Word* rows, std::size_t count) {
  if (heap_.data() == nullptr) {
    heap_ = Buffer(capacity_);
    heap_words_ = Buffer(most_rows_ * sizeof(std::uint32_t));
  }
  auto* heap_words = heap_words_.data<std::uint32_t>();
  if (heap_used_ == 0) std::fill_n(heap_words, count_, 0);

  const std::size_t room = capacity_ - std::min(capacity_, heap_used_ + count_ * layout_.row_bytes());
  if (room == 0) return 0;
  RowLayout::Flattened done =
      layout_.flatten(rows, layout_.words(), count, {heap_.data() + heap_used_, room}, heap_words + count_);
  if (done.rows == 0 && empty()) {  // A row larger than a page gets one of its own.
    const std::size_t bytes = layout_.heap_bytes(rows);
    check_row_fits(layout_.type(), bytes);
    heap_ = Buffer(bytes);
    done = layout_.flatten(rows, layout_.words(), 1, {heap_.data(), bytes}, heap_words);
  }
  heap_used_ += done.heap_bytes;
  return done.rows;
}

void Staging::seal(Runs::Pages& pages) {
  if (empty()) return;
  if (bucket_count_ == 1) {
    pages.push_back(move_as_one());
  } else {
    auto* buckets = buckets_.data<std::uint32_t>();
    std::fill_n(buckets + count_, StagedRows::kLookAhead, buckets[0]);
    sort_into_pages({.layout = layout_,
                     .rows = {rows_.data<Word>(), count_},
                     .bucket_count = bucket_count_,
                     .buckets = buckets,
                     .heap = heap_.data<Word>(),
                     .heap_words = heap_used_ > 0 ? heap_words_.data<std::uint32_t>() : nullptr},
                    pages);
  }
  if (heap_.size() > capacity_) heap_ = {};
  count_ = heap_used_ = 0;
}

void Staging::release() {
  for (Buffer* buffer : {&rows_, &buckets_, &heap_, &heap_words_}) *buffer = {};
}

std::shared_ptr<Page> Staging::move_as_one() {
  const std::size_t bytes = count_ * layout_.row_bytes() + heap_used_;
  Buffer index(2 * sizeof(Slice));
  index.data<Slice>()[0] = {};
  index.data<Slice>()[1] = {1, static_cast<std::uint32_t>(count_),
                            static_cast<std::uint32_t>(bytes / sizeof(Word))};
  if (streams_) std::atomic_thread_fence(std::memory_order_seq_cst);
  if (count_ == most_rows_ && heap_used_ == 0) {
    streams_ = layout_.words() == 1;
    return Page::make(std::move(rows_), std::move(index), false);
  }

  Buffer contents(bytes);
  Word* const rows = contents.data<Word>();
  auto* heap = reinterpret_cast<std::byte*>(std::copy_n(rows_.data<Word>(), count_ * layout_.words(), rows));
  if (heap_used_ > 0) {
    std::memcpy(heap, heap_.data(), heap_used_);
    layout_.relocate(rows, count_, heap - heap_.data());
  }
  return Page::make(std::move(contents), std::move(index), heap_used_ > 0);
}

}  // namespace pipec::rt
