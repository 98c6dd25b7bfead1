#include "runtime/values/allocation.h"

#include <fmt/format.h>
#include <mimalloc.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "runtime/values/block_cache.h"

namespace pipec::rt {
namespace {

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr auto kAllocate = std::malloc;
constexpr auto kReallocate = std::realloc;
constexpr auto kFree = std::free;
constexpr std::size_t kShelfRoom = 0;
#else
constexpr auto kAllocate = mi_malloc;
constexpr auto kReallocate = mi_realloc;
constexpr auto kFree = mi_free;
constexpr std::size_t kShelfRoom = 1024;  // A batch of rows is released at once.
#endif

const bool kCountsBlocks = std::getenv("PIPEC_CHECK_LEAKS") != nullptr;
std::atomic<std::int64_t> live_blocks = 0;

std::size_t machine_memory() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse(double bytes, Site site) {
  throw JobError(fmt::format("a value of {:.0f} bytes does not fit in this machine's memory", bytes), site);
}

Header* header_or_refuse(void* block, std::size_t bytes) {
  if (block == nullptr) refuse(static_cast<double>(bytes), nullptr);
  return static_cast<Header*>(block);
}

std::size_t block_size(std::size_t bytes) {
  return sizeof(Header) + BlockCache::steps(bytes) * BlockCache::kStep;
}

/// Opens a thread's cache, and empties it when the thread ends.
struct CacheKeeper {
  CacheKeeper() {
    for (BlockCache::Shelf& shelf : block_cache.shelves) shelf.room = kCountsBlocks ? 0 : kShelfRoom;
  }

  ~CacheKeeper() {
    for (BlockCache::Shelf& shelf : block_cache.shelves) {
      while (shelf.first != nullptr) kFree(std::exchange(shelf.first, shelf.first->next));
      shelf.room = 0;
    }
  }
};

}  // namespace

constinit thread_local BlockCache block_cache = {};

std::size_t checked_large_size(std::int64_t count, std::size_t item_bytes, Site site) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > machine_memory()) {
    refuse(static_cast<double>(count) * static_cast<double>(item_bytes), site);
  }
  return bytes;
}

void* allocate_block(std::size_t bytes, std::int64_t capacity) {
  thread_local const CacheKeeper keeper;
  Header* header = header_or_refuse(kAllocate(block_size(bytes)), bytes);
  *header = {.capacity = capacity, .references = 1};
  if (kCountsBlocks) [[unlikely]]
    ++live_blocks;
  return header + 1;
}

void* resize_block(void* data, std::size_t bytes, std::int64_t capacity) {
  Header* header = header_or_refuse(kReallocate(static_cast<Header*>(data) - 1, block_size(bytes)), bytes);
  header->capacity = capacity;
  return header + 1;
}

void free_block(void* data) {
  if (kCountsBlocks) [[unlikely]]
    --live_blocks;
  kFree(static_cast<Header*>(data) - 1);
}

void check_for_leaks() {
  if (live_blocks != 0) throw JobError(fmt::format("{} values were never freed", live_blocks.load()));
}

}  // namespace pipec::rt
