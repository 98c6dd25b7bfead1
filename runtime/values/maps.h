// Maps and Sets. A Set is a Map whose values have no words, and `List{}` is an empty one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"
#include "runtime/values/map_table.h"

namespace pipec::rt {

/// The key's value, or null.
const Word* map_find(const Type* map_type, const List& map, const Word* key);
/// Unshares the Map and gives the key's value to write to. A new key is retained, and its value is zero.
Word* map_slot(const Type* map_type, List& map, const Word* key);
void map_remove(const Type* map_type, List& map, const Word* key);
/// These start to load what looking the key up will need, the second once the first has arrived. The Map is
/// not empty.
void prefetch_map_slot(const Type* map_type, const List& map, const Word* key);
void prefetch_map_entry(const Type* map_type, const List& map, const Word* key);
/// The entry after `previous` in insertion order: the first for null, null at the end.
inline Word* map_next(const List& map, const Word* previous) {
  return map.length() == 0 ? nullptr : MapTable::of(map).next(previous);
}

/// An owned copy whose keys and values are retained.
List copy_map(const Type* map_type, const List& map);
/// The bytes at `map.data` that a borrowed copy needs.
std::size_t map_bytes(const List& map);
/// Frees the block of an owned Map, but not what its entries hold.
void free_map_block(const List& map);

/// Whether the entries of a Map or a Set hold no References.
inline bool holds_plain_parts(const Type* type) {
  return type->parts.front()->is_plain() && type->parts.back()->is_plain();
}

}  // namespace pipec::rt
