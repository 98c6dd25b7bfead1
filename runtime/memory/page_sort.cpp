#include "runtime/memory/page_sort.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "runtime/memory/page.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kPrefetchedWords = 16;  // Past the place of a row ahead.
constexpr std::size_t kFewestPackedRows = 4096;
constexpr std::size_t kFewestSplitBytes = 1 << 20;
constexpr std::uint32_t kPagesOfSplit = 4;

struct BucketSize {
  std::uint32_t rows;
  std::uint32_t heap_words;
};

/// By bucket. Each thread keeps these, so that a page of few rows costs nothing for its empty buckets.
struct Tables {
  std::vector<BucketSize> sizes;  // All zero between sorts.
  std::vector<Word*> next_row;
  std::vector<Word*> next_heap;
};

class PageSort {
 public:
  PageSort(const StagedRows& staged, Tables& tables)
      : staged_(staged),
        tables_(tables),
        packing_(staged.rows.count >= kFewestPackedRows ? RowPacking::fitted_to(staged.layout, staged.rows)
                                                        : RowPacking()),
        row_words_(packing_ ? packing_.words() : staged.layout.words()) {}

  void run(Runs::Pages& pages) {
    const std::vector<std::uint32_t> filled = count_buckets();
    std::size_t words = 0;
    for (const std::uint32_t bucket : filled) words += words_of(bucket);
    const std::size_t count = words * sizeof(Word) < kFewestSplitBytes ? 1 : kPagesOfSplit;

    std::vector<Room> rooms;
    auto first = filled.begin();
    for (std::size_t page = 1; page <= count; ++page) {
      const auto end = std::lower_bound(first, filled.end(), staged_.bucket_count * page / count);
      if (first != end) rooms.push_back(make_room({first, end}));
      first = end;
    }
    move_rows();
    for (Room& room : rooms) {
      pages.push_back(Page::make(std::move(room.contents), std::move(room.index), has_pointers(), packing_));
    }
  }

 private:
  struct Room {
    Buffer contents;
    Buffer index;
  };

  bool has_pointers() const { return staged_.heap_words != nullptr && !packing_; }
  std::size_t words_of(std::uint32_t bucket) const {
    return tables_.sizes[bucket].rows * row_words_ + tables_.sizes[bucket].heap_words;
  }

  /// Gives those that have rows, in order.
  std::vector<std::uint32_t> count_buckets() const {
    const std::span buckets(staged_.buckets, staged_.rows.count);
    BucketSize* const sizes = tables_.sizes.data();
    if (const std::uint32_t* heap_words = staged_.heap_words; heap_words == nullptr) {
      for (const std::uint32_t bucket : buckets) ++sizes[bucket].rows;
    } else {
      for (const std::uint32_t bucket : buckets) {
        ++sizes[bucket].rows;
        sizes[bucket].heap_words += *heap_words++;
      }
    }

    std::vector<std::uint32_t> filled;
    if (buckets.size() < staged_.bucket_count / 16) {
      filled.assign(buckets.begin(), buckets.end());
      std::ranges::sort(filled);
      filled.erase(std::ranges::unique(filled).begin(), filled.end());
    } else {
      for (std::uint32_t bucket = 0; bucket < staged_.bucket_count; ++bucket) {
        if (sizes[bucket].rows > 0) filled.push_back(bucket);
      }
    }
    return filled;
  }

  Room make_room(std::span<const std::uint32_t> buckets) const {
    Buffer index((buckets.size() + 1) * sizeof(Slice));
    const std::span slices(index.data<Slice>(), buckets.size() + 1);
    Slice next = {staged_.bucket_count, 0, 0};
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      slices[i] = {buckets[i], next.first_row, next.first_word};
      next.first_row += tables_.sizes[buckets[i]].rows;
      next.first_word += words_of(buckets[i]);
    }
    slices.back() = next;

    Buffer contents(next.first_word * sizeof(Word));
    for (const Slice& slice : slices.first(buckets.size())) {
      Word* const rows = contents.data<Word>() + slice.first_word;
      tables_.next_row[slice.bucket] = rows;
      tables_.next_heap[slice.bucket] =
          rows + std::exchange(tables_.sizes[slice.bucket], {}).rows * row_words_;
    }
    return {std::move(contents), std::move(index)};
  }

  void move_rows() const {
    std::vector<Word> packed(kBatchRows * packing_.words());
    const Word* heap = staged_.heap;
    for (std::size_t first = 0; first < staged_.rows.count; first += kBatchRows) {
      Batch rows = {staged_.rows.rows + first * staged_.layout.words(),
                    std::min(kBatchRows, staged_.rows.count - first)};
      if (packing_) {
        packing_.pack(rows, packed.data());
        rows.rows = packed.data();
      }
      if (staged_.heap_words == nullptr) {
        move_plain_rows(rows, staged_.buckets + first);
      } else {
        heap = move_rows_and_heaps(rows, staged_.buckets + first, staged_.heap_words + first, heap);
      }
    }
  }

  void move_plain_rows(Batch rows, const std::uint32_t* buckets) const {
    with_row_width(row_words_, [=, next_row = tables_.next_row.data()](auto words) {
      for (std::size_t i = 0; i < rows.count; ++i) {
        prefetch(next_row[buckets[i + StagedRows::kLookAhead]], kPrefetchedWords);
        Word*& next = next_row[buckets[i]];
        std::memcpy(std::exchange(next, next + words), rows.rows + i * words, words * sizeof(Word));
      }
    });
  }

  /// Gives the end of their heaps.
  const Word* move_rows_and_heaps(Batch rows, const std::uint32_t* buckets, const std::uint32_t* heap_words,
                                  const Word* heap) const {
    Word** const next_row = tables_.next_row.data();
    Word** const next_heap = tables_.next_heap.data();
    with_row_width(row_words_, [=, &heap, &layout = staged_.layout, mends = has_pointers()](auto words) {
      for (std::size_t i = 0; i < rows.count; ++i) {
        const std::uint32_t ahead = buckets[i + StagedRows::kLookAhead];
        prefetch(next_row[ahead], kPrefetchedWords);
        prefetch(next_heap[ahead], kPrefetchedWords);
        prefetch(next_heap[ahead], kPrefetchedWords + 8);

        const std::uint32_t bucket = buckets[i];
        const std::size_t size = heap_words[i];
        Word* const row = std::exchange(next_row[bucket], next_row[bucket] + words);
        Word* const copy = std::exchange(next_heap[bucket], next_heap[bucket] + size);
        std::memcpy(row, rows.rows + i * words, words * sizeof(Word));
        copy_short(copy, heap, size * sizeof(Word));
        if (mends) layout.relocate(row, 1, (copy - heap) * std::ptrdiff_t{sizeof(Word)});
        heap += size;
      }
    });
    return heap;
  }

  static void prefetch(const Word* place, std::size_t words_on) { __builtin_prefetch(place + words_on, 1); }

  const StagedRows& staged_;
  Tables& tables_;
  RowPacking packing_;
  std::size_t row_words_;
};

}  // namespace

void sort_into_pages(const StagedRows& staged, Runs::Pages& pages) {
  thread_local Tables spare_tables;
  Tables tables = std::exchange(spare_tables, {});  // A sort that throws leaves its sizes set.
  if (tables.sizes.size() < staged.bucket_count) {
    tables.sizes.resize(staged.bucket_count);
    tables.next_row.resize(staged.bucket_count);
    tables.next_heap.resize(staged.bucket_count);
  }
  PageSort(staged, tables).run(pages);
  spare_tables = std::move(tables);
}

}  // namespace pipec::rt
