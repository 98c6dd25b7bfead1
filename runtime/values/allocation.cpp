#include "runtime/values/allocation.h"

#include <fmt/format.h>
#include <mimalloc.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace pipec::rt {
namespace {

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr auto kAllocate = std::malloc;
constexpr auto kReallocate = std::realloc;
constexpr auto kFree = std::free;
#else
constexpr auto kAllocate = mi_malloc;
constexpr auto kReallocate = mi_realloc;
constexpr auto kFree = mi_free;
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

}  // namespace

std::size_t checked_large_size(std::int64_t count, std::size_t item_bytes, Site site) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > machine_memory()) {
    refuse(static_cast<double>(count) * static_cast<double>(item_bytes), site);
  }
  return bytes;
}

void* allocate_block(std::size_t bytes, std::int64_t capacity) {
  Header* header = header_or_refuse(kAllocate(sizeof(Header) + bytes), bytes);
  *header = {.capacity = capacity, .references = 1};
  if (kCountsBlocks) [[unlikely]]
    ++live_blocks;
  return header + 1;
}

void* resize_block(void* data, std::size_t bytes, std::int64_t capacity) {
  Header* header =
      header_or_refuse(kReallocate(static_cast<Header*>(data) - 1, sizeof(Header) + bytes), bytes);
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
