#include "runtime/shuffle/value_arena.h"

#include <algorithm>

namespace pipec::rt {
namespace {

bool points_elsewhere(const Type* type, const Word* values, std::size_t stride, std::size_t count) {
  Word flags = 0;
  for (const Type::Leaf& leaf : type->references) {
    if (leaf.type->kind != Kind::kString) return true;
    for (std::size_t i = 0; i < count; ++i) flags |= values[i * stride + leaf.offset + 1];
  }
  return (flags & String::kLongBit) != 0;
}

}  // namespace

void ValueArena::keep(Word* values, std::size_t stride, std::size_t count) {
  if (!points_elsewhere(layout_.type(), values, stride, count)) return;
  for (Word* value = values; value != values + count * stride; value += stride) {
    const std::size_t size = layout_.heap_bytes(value);
    if (size > room_) add_block(size);
    next_ = layout_.flatten(value, next_);
    room_ -= size;
    bytes_ += size;
  }
}

void ValueArena::clear() {
  blocks_.clear();
  room_ = bytes_ = 0;
}

void ValueArena::add_block(std::size_t least_bytes) {
  constexpr std::size_t kBlockBytes = (256 << 10) - kReadPadding;
  room_ = std::max(least_bytes, kBlockBytes);
  next_ = blocks_.emplace_back(room_).data();
}

}  // namespace pipec::rt
