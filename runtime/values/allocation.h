// The memory of owned values: blocks that begin with a Header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/error.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// `count * item_bytes`. Throws a JobError if a value of that size could not fit in this machine's memory.
std::size_t checked_size(std::int64_t count, std::size_t item_bytes, Site site = nullptr);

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
