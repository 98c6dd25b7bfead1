#include "runtime/memory/staging.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "runtime/memory/strided.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kSmallestCapacity = 4 << 10;
constexpr std::size_t kPrefetchedRows = 16;
constexpr std::size_t kPrefetchedWords = 16;  // Past the cursor of such a row.
constexpr std::size_t kFewestPackedRows = 4096;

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
    if (bucket_count_ > 1) buckets_ = Buffer((most_rows_ + kPrefetchedRows) * sizeof(std::uint32_t));
  }
  std::size_t count = std::min({batch.count, most_rows_ - count_, kBatchRows});
  const std::size_t words = layout_.words();
  Word* rows = rows_.data<Word>() + count_ * words;
  copy_strided({rows, words}, {batch.rows, stride}, count, words);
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

std::shared_ptr<Page> Staging::seal() {
  // All zero between calls, so that a page of few rows costs nothing for its empty buckets.
  thread_local std::vector<Cursor> spare_cursors;
  std::vector<Cursor> cursors = std::move(spare_cursors);
  if (cursors.size() < bucket_count_) cursors.resize(bucket_count_);

  RowPacking packing;
  if (bucket_count_ > 1 && count_ >= kFewestPackedRows) {
    packing = RowPacking::fitted_to(layout_, {rows_.data<Word>(), count_});
  }
  const std::size_t row_words = packing ? packing.words() : layout_.words();
  Buffer contents;
  Buffer index = index_buckets(row_words, cursors.data());
  const std::span slices(index.data<Slice>(), index.size() / sizeof(Slice) - 1);
  if (slices.size() == 1 && !packing) {
    contents = move_as_one();
  } else {
    contents = Buffer(count_ * row_words * sizeof(Word) + heap_used_);
    std::fill_n(buckets_.data<std::uint32_t>() + count_, kPrefetchedRows, 0);
    move_by_bucket(packing, contents.data<Word>(), cursors.data());
  }
  for (const Slice& slice : slices) cursors[slice.bucket] = {};
  spare_cursors = std::move(cursors);

  if (heap_.size() > capacity_) heap_ = {};
  count_ = 0;
  const bool has_pointers = std::exchange(heap_used_, 0) > 0 && !packing;
  return Page::make(std::move(contents), std::move(index), has_pointers, std::move(packing));
}

void Staging::release() {
  for (Buffer* buffer : {&rows_, &buckets_, &heap_, &heap_words_}) *buffer = {};
}

Buffer Staging::index_buckets(std::size_t row_words, Cursor* cursors) const {
  const std::span buckets(buckets_.data<std::uint32_t>(), bucket_count_ > 1 ? count_ : 0);
  std::vector<std::uint32_t> filled;
  if (bucket_count_ == 1) {
    cursors[0] = {static_cast<std::uint32_t>(count_), static_cast<std::uint32_t>(heap_used_ / sizeof(Word))};
  } else if (heap_used_ == 0) {
    for (const std::uint32_t bucket : buckets) ++cursors[bucket].row;
  } else {
    for (std::size_t i = 0; i < count_; ++i) {
      ++cursors[buckets[i]].row;
      cursors[buckets[i]].heap += heap_words_.data<std::uint32_t>()[i];
    }
  }
  if (count_ < bucket_count_ / 16) {
    filled.assign(buckets.begin(), buckets.end());
    std::ranges::sort(filled);
    filled.erase(std::unique(filled.begin(), filled.end()), filled.end());
  } else {
    for (std::uint32_t bucket = 0; bucket < bucket_count_; ++bucket) {
      if (cursors[bucket].row > 0) filled.push_back(bucket);
    }
  }

  Buffer index((filled.size() + 1) * sizeof(Slice));
  Slice* slice = index.data<Slice>();
  Slice next = {};
  for (const std::uint32_t bucket : filled) {
    const Cursor sizes = cursors[bucket];
    const auto first_heap_word = static_cast<std::uint32_t>(next.first_word + sizes.row * row_words);
    cursors[bucket] = {next.first_word, first_heap_word};
    *slice++ = {bucket, next.first_row, next.first_word};
    next = {bucket_count_, next.first_row + sizes.row, first_heap_word + sizes.heap};
  }
  *slice = next;
  return index;
}

Buffer Staging::move_as_one() {
  if (count_ == most_rows_ && heap_used_ == 0) return std::move(rows_);
  Buffer page(count_ * layout_.row_bytes() + heap_used_);
  Word* const rows = page.data<Word>();
  auto* heap = reinterpret_cast<std::byte*>(std::copy_n(rows_.data<Word>(), count_ * layout_.words(), rows));
  if (heap_used_ > 0) {
    std::memcpy(heap, heap_.data(), heap_used_);
    layout_.relocate(rows, count_, heap - heap_.data());
  }
  return page;
}

void Staging::move_by_bucket(const RowPacking& packing, Word* page, Cursor* cursors) const {
  std::vector<Word> packed(kBatchRows * packing.words());
  const Word* heap = heap_.data<Word>();
  for (std::size_t first = 0; first < count_; first += kBatchRows) {
    const Batch rows = {rows_.data<Word>() + first * layout_.words(), std::min(kBatchRows, count_ - first)};
    Stretch stretch = {first, rows, layout_.words(), heap, true};
    if (packing) {
      packing.pack(rows, packed.data());
      stretch = {first, {packed.data(), rows.count}, packing.words(), heap, false};
    }
    if (heap_used_ == 0) {
      move_plain_rows(stretch, page, cursors);
    } else {
      heap = move_rows_and_heaps(stretch, page, cursors);
    }
  }
}

void Staging::move_plain_rows(const Stretch& stretch, Word* page, Cursor* cursors) const {
  const auto* buckets = buckets_.data<std::uint32_t>() + stretch.first;
  with_row_width(stretch.row_words, [=, rows = stretch.rows](auto words) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      __builtin_prefetch(page + cursors[buckets[i + kPrefetchedRows]].row + kPrefetchedWords, 1);
      const std::uint32_t at = cursors[buckets[i]].row;
      cursors[buckets[i]].row = at + words;
      std::memcpy(page + at, rows.rows + i * words, words * sizeof(Word));
    }
  });
}

/// Gives the end of their staged heap.
const Word* Staging::move_rows_and_heaps(const Stretch& stretch, Word* page, Cursor* cursors) const {
  const auto* buckets = buckets_.data<std::uint32_t>() + stretch.first;
  const auto* heap_words = heap_words_.data<std::uint32_t>() + stretch.first;
  const Word* heap = stretch.heap;
  with_row_width(stretch.row_words, [&, rows = stretch.rows, mends = stretch.has_pointers](auto words) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const Cursor ahead = cursors[buckets[i + kPrefetchedRows]];
      __builtin_prefetch(page + ahead.row + kPrefetchedWords, 1);
      __builtin_prefetch(page + ahead.heap + kPrefetchedWords, 1);
      __builtin_prefetch(page + ahead.heap + kPrefetchedWords + 8, 1);

      Cursor& cursor = cursors[buckets[i]];
      std::memcpy(page + cursor.row, rows.rows + i * words, words * sizeof(Word));
      copy_short(page + cursor.heap, heap, heap_words[i] * sizeof(Word));
      if (mends)
        layout_.relocate(page + cursor.row, 1, (page + cursor.heap - heap) * std::ptrdiff_t{sizeof(Word)});
      cursor.row += words;
      cursor.heap += heap_words[i];
      heap += heap_words[i];
    }
  });
  return heap;
}

}  // namespace pipec::rt
