#include "runtime/memory/value_arena.h"

#include <algorithm>

namespace pipec::rt {

void ValueArena::keep(Word* values, std::size_t stride, std::size_t count) {
  if (!layout_.has_heap({values, count}, stride)) return;
  while (count > 0) {
    const RowLayout::Flattened done = layout_.flatten(values, stride, count, room_, nullptr);
    room_ = room_.subspan(done.heap_bytes);
    bytes_ += done.heap_bytes;
    values += done.rows * stride;
    count -= done.rows;
    if (count > 0) open_chunk(layout_.heap_bytes(values));
  }
}

void ValueArena::clear() {
  chunks_used_ = bytes_ = 0;
  room_ = {};
}

void ValueArena::open_chunk(std::size_t least_bytes) {
  constexpr std::size_t kSmallestChunk = 4 << 10;
  constexpr std::size_t kLargestChunk = 256 << 10;
  check_row_fits(layout_.type(), least_bytes);
  if (chunks_used_ == chunks_.size()) chunks_.emplace_back();
  Buffer& chunk = chunks_[chunks_used_++];
  if (chunk.size() < least_bytes) {
    chunk = Buffer(std::max(least_bytes, std::clamp(bytes_, kSmallestChunk, kLargestChunk)));
  }
  room_ = {chunk.data(), chunk.size()};
}

}  // namespace pipec::rt
