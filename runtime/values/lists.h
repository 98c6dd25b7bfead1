// Making Lists from C++. All-zero words, `List{}`, are the empty List.
#pragma once

#include <cstdint>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"
#include "runtime/values/allocation.h"

namespace pipec::rt {

/// An owned List of `length` items, which the caller must write.
List make_list(const Type* item, std::int64_t length);

/// An owned List of copies of the items, which are retained.
List copy_items(const Type* item, const Word* items, std::int64_t length);

/// Leaves the List owned and unshared, with room for `extra` more items.
void reserve(const Type* item, List& list, std::int64_t extra);

/// For one item or key, whose few words a loop moves sooner than a call would. Gives the end of the copy.
inline Word* copy_few_words(const Word* from, std::size_t count, Word* to) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
  return to + count;
}

/// As `copy_few_words`.
inline void clear_few_words(Word* words, std::size_t count) {
  if (count > 2) return static_cast<void>(__builtin_memset(words, 0, count * sizeof(Word)));
  if (count > 0) words[0] = words[count - 1] = 0;
}

/// Adds an item whose words are zero, and gives it to be overwritten with an owned value.
inline Word* push_item(const Type* item, List& list) {
  if (!is_unshared(list) || list.length() == list.header().capacity) reserve(item, list, 1);
  Word* added = list.items() + list.length() * item->words;
  ++list.size_and_flags;
  clear_few_words(added, item->words);
  return added;
}

inline const List& as_list(const Word* value) {
  return *reinterpret_cast<const List*>(value);
}

inline List& as_list(Word* value) {
  return *reinterpret_cast<List*>(value);
}

}  // namespace pipec::rt
