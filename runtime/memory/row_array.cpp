#include "runtime/memory/row_array.h"

#include <algorithm>
#include <utility>

namespace pipec::rt {

bool RowArray::push_borrowed(Batch batch) {
  if ((count_ + batch.count) * layout_.row_bytes() > rows_.size()) {
    reserve(std::max(count_ + batch.count, 2 * count_));
  }
  std::copy_n(batch.rows, batch.count * layout_.words(), rows_.data<Word>() + count_ * layout_.words());
  count_ += batch.count;
  return true;
}

bool RowArray::push(Batch batch) {
  push_borrowed(batch);
  Word* row = rows_.data<Word>() + (count_ - batch.count) * layout_.words();
  if (layout_.has_heap(batch)) {
    for (std::size_t left = batch.count; left > 0;) {
      const RowLayout::Flattened done = layout_.flatten(row, left, free_heap_, nullptr);
      free_heap_ = free_heap_.subspan(done.heap_bytes);
      heap_bytes_ += done.heap_bytes;
      row += done.rows * layout_.words();
      left -= done.rows;
      if (left > 0) open_chunk(layout_.heap_bytes(row));
    }
  }
  return true;
}

void RowArray::reserve(std::size_t rows) {
  if (rows * layout_.row_bytes() <= rows_.size()) return;
  Buffer larger(rows * layout_.row_bytes());
  std::copy_n(rows_.data<Word>(), count_ * layout_.words(), larger.data<Word>());
  rows_ = std::move(larger);
}

void RowArray::clear() {
  count_ = chunks_used_ = heap_bytes_ = 0;
  free_heap_ = {};
}

void RowArray::open_chunk(std::size_t bytes) {
  constexpr std::size_t kSmallestChunk = 4 << 10;
  constexpr std::size_t kLargestChunk = 256 << 10;
  check_row_fits(layout_.type(), bytes);
  if (chunks_used_ == chunks_.size()) chunks_.emplace_back();
  Buffer& chunk = chunks_[chunks_used_++];
  if (chunk.size() < bytes) {
    chunk = Buffer(std::max(bytes, std::clamp(heap_bytes_, kSmallestChunk, kLargestChunk)));
  }
  free_heap_ = {chunk.data(), chunk.size()};
}

}  // namespace pipec::rt
