// The block of a Map or a Set. It holds no pointer to itself, so it can be copied byte for byte.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// The head of the block. An index that is probed linearly follows it, and then the entries in insertion
/// order. An entry is its key, then its value. Before each lies its tag: the key's hash made odd, or
/// kRemoved.
struct MapTable {
  /// Zero if empty. Else the bits of `slot_mask` hold an entry's number plus one, and the rest are its tag's.
  using Slot = std::uint32_t;
  static constexpr Word kRemoved = 0;

  std::uint32_t capacity;  // In entries, a power of two. The index has twice as many slots.
  std::uint32_t used;      // Entries written, removed ones included.
  std::uint32_t first;     // All entries before this are removed.
  std::uint32_t stride;    // Words from one tag to the next.

  static MapTable& of(const List& map) { return *static_cast<MapTable*>(map.data); }

  Slot* index() { return reinterpret_cast<Slot*>(this + 1); }
  Slot slot_mask() const { return 2 * capacity - 1; }
  std::size_t home(Word tag) const { return tag >> 32 & slot_mask(); }
  Slot fingerprint(Word tag) const { return static_cast<Slot>(tag) & ~slot_mask(); }
  Word* tagged(std::size_t entry) { return reinterpret_cast<Word*>(this + 1) + capacity + entry * stride; }
  Word* tagged_at(Slot slot) { return tagged((slot & slot_mask()) - 1); }

  /// The entry after `previous`: the first for null, null at the end.
  Word* next(const Word* previous) {
    Word* tag = previous == nullptr ? tagged(first) : const_cast<Word*>(previous) - 1 + stride;
    for (const Word* end = tagged(used); tag != end; tag += stride) {
      if (*tag != kRemoved) return tag + 1;
    }
    return nullptr;
  }
};

}  // namespace pipec::rt
