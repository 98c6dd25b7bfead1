// Making Lists from C++. All-zero words, `List{}`, are the empty List.
#pragma once

#include <cstdint>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// An owned List of `length` items, which the caller must write.
List make_list(const Type* item, std::int64_t length);

/// An owned List of copies of the items, which are retained.
List copy_items(const Type* item, const Word* items, std::int64_t length);

/// Leaves the List owned and unshared, with room for `extra` more items.
void reserve(const Type* item, List& list, std::int64_t extra);

/// Adds an item whose words are zero, and gives it to be overwritten with an owned value.
Word* push_item(const Type* item, List& list);

inline const List& as_list(const Word* value) {
  return *reinterpret_cast<const List*>(value);
}

inline List& as_list(Word* value) {
  return *reinterpret_cast<List*>(value);
}

}  // namespace pipec::rt
