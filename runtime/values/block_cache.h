// Each thread keeps the small blocks that it freed last, by size. Row functions make and drop Lists and
// Strings of the same few sizes, and this serves them in a handful of instructions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/abi/value.h"
#include "runtime/values/allocation.h"

namespace pipec::rt {

struct BlockCache {
  /// `allocate_block` rounds sizes up to this, so that any block of a shelf serves any request for it.
  static constexpr std::size_t kStep = 16;
  static constexpr std::size_t kLargest = 512;

  struct FreeBlock {
    FreeBlock* next;
  };

  struct Shelf {
    FreeBlock* first;
    /// Zero until the thread first allocates, and always when leaks or misuse are looked for.
    std::size_t room;
  };

  static constexpr std::size_t steps(std::size_t bytes) { return (bytes + kStep - 1) / kStep; }

  std::array<Shelf, kLargest / kStep + 1> shelves;
};

extern constinit thread_local BlockCache block_cache;

/// As `allocate_block`.
inline void* reuse_block(std::size_t bytes, std::int64_t capacity) {
  if (bytes > BlockCache::kLargest) return allocate_block(bytes, capacity);
  BlockCache::Shelf& shelf = block_cache.shelves[BlockCache::steps(bytes)];
  if (shelf.first == nullptr) return allocate_block(bytes, capacity);
  auto* header = reinterpret_cast<Header*>(shelf.first);
  shelf.first = shelf.first->next;
  ++shelf.room;
  *header = {.capacity = capacity, .references = 1};
  return header + 1;
}

/// As `free_block`, for a block of at least `bytes`.
inline void recycle_block(void* data, std::size_t bytes) {
  if (bytes > BlockCache::kLargest) return free_block(data);
  BlockCache::Shelf& shelf = block_cache.shelves[BlockCache::steps(bytes)];
  if (shelf.room == 0) return free_block(data);
  --shelf.room;
  auto* block = reinterpret_cast<BlockCache::FreeBlock*>(static_cast<Header*>(data) - 1);
  block->next = shelf.first;
  shelf.first = block;
}

}  // namespace pipec::rt
