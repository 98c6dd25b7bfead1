#include "runtime/values/lists.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/values/block_cache.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

constexpr std::int64_t kFirstGrowth = 8;

std::size_t bytes_for(const Type* item, std::int64_t capacity) {
  return checked_size(capacity, item->words * sizeof(Word));
}

List copy_with_capacity(const Type* item, const Word* items, std::int64_t length, std::int64_t capacity) {
  const List copy = {
      {reuse_block(bytes_for(item, capacity), capacity), static_cast<Word>(length) | kOwnedBit}};
  std::copy_n(items, length * item->words, copy.items());
  retain(item, items, length);
  return copy;
}

void move_to_capacity(const Type* item, List& list, std::int64_t capacity) {
  const std::size_t old_bytes = bytes_for(item, list.header().capacity);
  if (old_bytes > BlockCache::kLargest) {
    list.data = resize_block(list.data, bytes_for(item, capacity), capacity);
    return;
  }
  void* data = std::memcpy(reuse_block(bytes_for(item, capacity), capacity), list.data, old_bytes);
  recycle_block(std::exchange(list.data, data), old_bytes);
}

[[gnu::noinline]] void reserve_after_items(const Type* item, List& list, std::int64_t extra) {
  const std::int64_t length = list.length();
  const bool in_place = is_unshared(list);
  if (in_place && extra <= list.header().capacity - length) return;
  std::int64_t capacity = length + std::clamp<std::int64_t>(extra, 0, INT64_MAX - length);
  if (extra > 0) capacity = std::max({capacity, 2 * length, kFirstGrowth});
  if (in_place) return move_to_capacity(item, list, capacity);
  const List copy = copy_with_capacity(item, list.items(), length, capacity);
  if (list.is_owned()) --list.header().references;
  list = copy;
}

}  // namespace

List make_list(const Type* item, std::int64_t length) {
  if (length == 0) return {};
  return {{reuse_block(bytes_for(item, length), length), static_cast<Word>(length) | kOwnedBit}};
}

List copy_items(const Type* item, const Word* items, std::int64_t length) {
  return length == 0 ? List{} : copy_with_capacity(item, items, length, length);
}

void reserve(const Type* item, List& list, std::int64_t extra) {
  if (list.size_and_flags != 0) return reserve_after_items(item, list, extra);
  const std::int64_t capacity = extra == 1 ? kFirstGrowth : std::max<std::int64_t>(extra, 0);
  list = {{reuse_block(bytes_for(item, capacity), capacity), kOwnedBit}};
}

}  // namespace pipec::rt
