// The memory of owned values: blocks that begin with a Header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/error.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// As `checked_size`, with no quick path.
std::size_t checked_large_size(std::int64_t count, std::size_t item_bytes, Site site);

/// `count * item_bytes`. Throws a JobError if a value of that size could not fit in this machine's memory.
inline std::size_t checked_size(std::int64_t count, std::size_t item_bytes, Site site = nullptr) {
  constexpr std::size_t kSmall = 4096;
  const auto items = static_cast<std::size_t>(count);
  return (items | item_bytes) < kSmall ? items * item_bytes : checked_large_size(count, item_bytes, site);
}

/// The data of a new block with one reference.
void* allocate_block(std::size_t bytes, std::int64_t capacity);
/// Keeps the contents of an unshared block, which may move.
void* resize_block(void* data, std::size_t bytes, std::int64_t capacity);
void free_block(void* data);

inline bool is_unshared(const Reference& reference) {
  return reference.is_owned() && reference.header().references == 1;
}

/// Under PIPEC_CHECK_LEAKS=1, throws a JobError if any block is still allocated. Otherwise does nothing.
void check_for_leaks();

}  // namespace pipec::rt
