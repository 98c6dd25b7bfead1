#include "runtime/shuffle/key_sampler.h"

#include <algorithm>
#include <utility>

#include "runtime/values/hashing.h"

namespace pipec::rt {

KeySampler::KeySampler(const Type* key, const Type* row_type, Limits limits)
    : row_layout_(row_type), limits_(limits), keys_(key) {}

bool KeySampler::push(Batch batch) {
  const std::size_t end = rows_seen_ + std::min(batch.count, limits_.rows - rows_seen_);
  while (next_pick_ < end) {
    pick(batch.rows + (next_pick_ - rows_seen_) * row_layout_.words());
    // A varying place in the stride, so that rows which repeat with some period cannot mislead.
    const std::size_t next_stride = (next_pick_ | (stride_ - 1)) + 1;
    next_pick_ = next_stride + (avalanche(next_stride) & (stride_ - 1));
  }
  rows_seen_ = end;
  return rows_seen_ < limits_.rows;
}

double KeySampler::row_bytes() const {
  return double(row_layout_.row_bytes()) +
         double(heap_picked_) / double(std::max<std::size_t>(rows_picked_, 1));
}

void KeySampler::pick(const Word* row) {
  keys_.push({row, 1});
  ++rows_picked_;
  heap_picked_ += row_layout_.heap_bytes(row);
  const bool full = keys_.size() > limits_.keys || keys_.bytes() > limits_.bytes;
  if (full && keys_.size() % 2 == 0 && keys_.size() > 2) halve();
}

void KeySampler::halve() {
  RowArray half(keys_.type());
  for (std::size_t i = 0; i < keys_.size(); i += 2)
    half.push({keys_.row(i + (avalanche(i + stride_) & 1)), 1});
  keys_ = std::move(half);
  stride_ *= 2;
}

}  // namespace pipec::rt
