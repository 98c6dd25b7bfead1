// Maps and Sets. A Set is a Map whose values have no words, and `List{}` is an empty one.
//
// Each is one block that holds no pointer to itself, so it can be copied byte for byte: a Table, an index of
// entry numbers probed linearly, and the entries in insertion order. An entry is its key, then its value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// The key's value, or null.
const Word* map_find(const Type* map_type, const List& map, const Word* key);
/// Unshares the Map and gives the key's value to write to. A new key is retained, and its value is zero.
Word* map_slot(const Type* map_type, List& map, const Word* key);
void map_remove(const Type* map_type, List& map, const Word* key);
/// The entry after `previous` in insertion order: the first for null, null at the end.
Word* map_next(const List& map, const Word* previous);

/// An owned copy whose keys and values are retained.
List copy_map(const Type* map_type, const List& map);
/// The bytes at `map.data` that a borrowed copy needs.
std::size_t map_bytes(const List& map);

/// Calls `visit(type, words)` for each key and each value.
template <typename Visit>
void for_each_map_part(const Type* map_type, const List& map, Visit visit) {
  const Type* key_type = map_type->parts[0];
  for (Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr;) {
    visit(key_type, entry);
    if (map_type->kind == Kind::kMap) visit(map_type->parts[1], entry + key_type->words);
  }
}

/// Whether the items of a List, a Map or a Set hold no References.
inline bool holds_plain_parts(const Type* type) {
  return type->parts.front()->is_plain() && type->parts.back()->is_plain();
}

}  // namespace pipec::rt
