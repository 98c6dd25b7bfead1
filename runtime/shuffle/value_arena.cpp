#include "runtime/shuffle/value_arena.h"

#include <algorithm>

namespace pipec::rt {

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
