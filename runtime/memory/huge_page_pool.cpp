#include "runtime/memory/huge_page_pool.h"

#include <fmt/format.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>

#include "runtime/abi/error.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kRegion = 128 << 20;

void* pointer_to(std::size_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

FreeExtents::Extent map_region(std::size_t bytes) {
  const std::size_t mapped = bytes + kHugePage;
  void* region = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) {
    JobError error(fmt::format("out of memory: the system refused another {} MiB", bytes >> 20));
    error.notes.emplace_back("hint: with a lower `--memory`, rows spill to disk sooner");
    throw error;
  }
  madvise(region, mapped, MADV_HUGEPAGE);
  return {round_up(reinterpret_cast<std::size_t>(region), kHugePage), bytes};
}

}  // namespace

void* HugePagePool::take(std::size_t bytes, std::size_t resident_limit) {
  const std::scoped_lock lock(mutex_);
  std::optional<std::size_t> start = warm_.take(bytes);
  if (!start) {
    warm_up(round_up(bytes, kHugePage));
    start = warm_.take(bytes);
    // Some slack, so that a pool at its limit does not give back the pages that it needs next.
    cool_down(resident_limit + resident_limit / 8 + 2 * kHugePage);
  }
  void* block = pointer_to(start.value());
  ASAN_UNPOISON_MEMORY_REGION(block, bytes);
  return block;
}

void HugePagePool::give_back(void* block, std::size_t bytes) {
  ASAN_POISON_MEMORY_REGION(block, bytes);
  const std::scoped_lock lock(mutex_);
  warm_.add({reinterpret_cast<std::size_t>(block), bytes});
}

void HugePagePool::warm_up(std::size_t bytes) {
  std::optional<std::size_t> start = cold_.take(bytes);
  if (!start) {
    cold_.add(map_region(std::max(bytes, kRegion)));
    start = cold_.take(bytes);
  }
  warm_.add({start.value(), bytes});
  resident_ += bytes;
}

void HugePagePool::cool_down(std::size_t resident_limit) {
  while (resident_ > resident_limit) {
    const FreeExtents::Extent idle = warm_.take_aligned(kHugePage, resident_ - resident_limit);
    if (idle.size == 0) return;
    madvise(pointer_to(idle.start), idle.size, MADV_DONTNEED);
    cold_.add(idle);
    resident_ -= idle.size;
  }
}

}  // namespace pipec::rt
