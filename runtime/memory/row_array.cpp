#include "runtime/memory/row_array.h"

#include <algorithm>
#include <utility>

namespace pipec::rt {

bool RowArray::push(Batch batch) {
  if ((count_ + batch.count) * layout_.row_bytes() > rows_.size()) {
    reserve(std::max(count_ + batch.count, 2 * count_));
  }
  Word* row = rows_.data<Word>() + count_ * layout_.words();
  std::copy_n(batch.rows, batch.count * layout_.words(), row);
  if (layout_.has_heap(batch)) {
    for (std::size_t i = 0; i < batch.count; ++i, row += layout_.words()) {
      const std::size_t bytes = layout_.heap_bytes(row);
      if (bytes > heap_room_) open_chunk(bytes);
      heap_ = layout_.flatten(row, heap_);
      heap_room_ -= bytes;
      heap_bytes_ += bytes;
    }
  }
  count_ += batch.count;
  return true;
}

void RowArray::reserve(std::size_t rows) {
  if (rows * layout_.row_bytes() <= rows_.size()) return;
  Buffer larger(rows * layout_.row_bytes());
  std::copy_n(rows_.data<Word>(), count_ * layout_.words(), larger.data<Word>());
  rows_ = std::move(larger);
}

void RowArray::clear() {
  count_ = chunks_used_ = heap_room_ = heap_bytes_ = 0;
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
  heap_ = chunk.data();
  heap_room_ = chunk.size();
}

}  // namespace pipec::rt
