#include "runtime/values/maps.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/values/allocation.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// An entry's number plus one, or zero for none.
using Slot = std::uint32_t;

constexpr std::size_t kLeastCapacity = 8;
constexpr std::size_t kMostEntries = std::size_t{1} << 31;
constexpr Word kRemoved = 0;

/// The head of a Map's block. Before each entry lies its tag: the key's hash made odd, or kRemoved.
struct Table {
  std::uint32_t capacity;  // In entries, a power of two. The index has twice as many slots.
  std::uint32_t used;      // Entries written, removed ones included.
  std::uint32_t first;     // All entries before this are removed.
  std::uint32_t stride;    // Words from one tag to the next.

  Slot* index() { return reinterpret_cast<Slot*>(this + 1); }
  std::size_t slot_mask() const { return std::size_t{2} * capacity - 1; }
  std::size_t home(Word tag) const { return tag >> 32 & slot_mask(); }
  Word* tagged(std::size_t entry) { return reinterpret_cast<Word*>(this + 1) + capacity + entry * stride; }

  void link(Word tag, std::uint32_t entry) {
    std::size_t at = home(tag);
    while (index()[at] != 0) at = (at + 1) & slot_mask();
    index()[at] = entry + 1;
  }

  /// Moves later slots back over the gap, so that no probe has to pass removed entries.
  void unlink(std::size_t gap) {
    for (std::size_t at = (gap + 1) & slot_mask(); index()[at] != 0; at = (at + 1) & slot_mask()) {
      const std::size_t displacement = (at - home(*tagged(index()[at] - 1))) & slot_mask();
      if (displacement < ((at - gap) & slot_mask())) continue;
      index()[gap] = index()[at];
      gap = at;
    }
    index()[gap] = 0;
  }
};

Table& table_of(const List& map) {
  return *static_cast<Table*>(map.data);
}

/// A key with its tag. Ints and Strings, the usual keys, skip the walk over their Type.
class Probe {
 public:
  [[gnu::always_inline]] Probe(const Type* type, const Word* key)
      : type_(type), key_(key), tag_(key_hash() | 1) {}

  Word tag() const { return tag_; }

  /// The slot of the key's entry, or else the empty one where it belongs.
  [[gnu::always_inline]] Slot& slot_in(Table& table) const {
    for (std::size_t at = table.home(tag_);; at = (at + 1) & table.slot_mask()) {
      Slot& slot = table.index()[at];
      if (slot == 0) return slot;
      const Word* tagged = table.tagged(slot - 1);
      if (*tagged == tag_ && is_key(tagged + 1)) return slot;
    }
  }

 private:
  Word key_hash() const {
    if (type_->kind == Kind::kInt) return hash_word(*key_);
    return type_->kind == Kind::kString ? hash_string(as_string(key_)) : hash(type_, key_);
  }

  bool is_key(const Word* other) const {
    if (type_->kind == Kind::kInt) return *key_ == *other;
    return type_->kind == Kind::kString ? equal(as_string(key_), as_string(other))
                                        : equal(type_, key_, other);
  }

  const Type* type_;
  const Word* key_;
  Word tag_;
};

/// A new block of the entries that are not removed, which it does not retain.
List rebuilt(const Type* map_type, const List& map, std::size_t least_capacity) {
  if (least_capacity > kMostEntries) throw JobError("a Map or a Set cannot hold more than 2147483648 keys");
  const auto capacity = static_cast<std::uint32_t>(std::bit_ceil(std::max(least_capacity, kLeastCapacity)));
  std::uint32_t stride = 1;
  for (const Type* part : map_type->parts) stride += part->words;
  const std::size_t bytes = sizeof(Table) + checked_size(capacity, (1 + stride) * sizeof(Word));
  const List result = {{allocate_block(bytes, capacity), map.size_and_flags | kOwnedBit}};
  Table& table = table_of(result) = {.capacity = capacity, .used = 0, .first = 0, .stride = stride};
  std::fill_n(table.index(), table.slot_mask() + 1, 0);
  for (const Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr; ++table.used) {
    std::copy_n(entry - 1, stride, table.tagged(table.used));
    table.link(entry[-1], table.used);
  }
  return result;
}

void resize(const Type* map_type, List& map, std::size_t least_capacity) {
  const List resized = rebuilt(map_type, map, least_capacity);
  free_block(map.data);
  map = resized;
}

void unshare(const Type* map_type, List& map) {
  if (is_unshared(map)) return;
  const List copy = copy_map(map_type, map);
  if (map.is_owned()) --map.header().references;
  map = copy;
}

}  // namespace

const Word* map_find(const Type* map_type, const List& map, const Word* key) {
  if (map.length() == 0) return nullptr;
  const Type* key_type = map_type->parts[0];
  const Slot slot = Probe(key_type, key).slot_in(table_of(map));
  return slot == 0 ? nullptr : table_of(map).tagged(slot - 1) + 1 + key_type->words;
}

Word* map_slot(const Type* map_type, List& map, const Word* key) {
  unshare(map_type, map);
  const Type* key_type = map_type->parts[0];
  const Probe probe(key_type, key);
  if (const Slot slot = probe.slot_in(table_of(map)))
    return table_of(map).tagged(slot - 1) + 1 + key_type->words;

  if (table_of(map).used == table_of(map).capacity)
    resize(map_type, map, map.length() + map.length() / 2 + 1);
  Table& table = table_of(map);
  table.link(probe.tag(), table.used);
  Word* tagged = table.tagged(table.used++);
  ++map.size_and_flags;
  *tagged = probe.tag();
  if (!key_type->is_plain()) retain(key_type, key);
  Word* value = std::copy_n(key, key_type->words, tagged + 1);
  std::fill(value, tagged + table.stride, 0);
  return value;
}

void map_remove(const Type* map_type, List& map, const Word* key) {
  if (!is_unshared(map) && map_find(map_type, map, key) == nullptr) return;
  unshare(map_type, map);
  Table& table = table_of(map);
  const Type* key_type = map_type->parts[0];
  const Slot& slot = Probe(key_type, key).slot_in(table);
  if (slot == 0) return;

  Word* tagged = table.tagged(slot - 1);
  table.unlink(&slot - table.index());
  *tagged = kRemoved;
  --map.size_and_flags;
  release(key_type, tagged + 1);
  if (map_type->kind == Kind::kMap) release(map_type->parts[1], tagged + 1 + key_type->words);
  while (table.first < table.used && *table.tagged(table.first) == kRemoved) ++table.first;
  // Keeps a loop over the Map proportional to its length.
  if (table.used > 4 * (map.length() + kLeastCapacity)) resize(map_type, map, 2 * map.length());
}

Word* map_next(const List& map, const Word* previous) {
  if (map.length() == 0) return nullptr;
  Table& table = table_of(map);
  Word* tagged =
      previous == nullptr ? table.tagged(table.first) : const_cast<Word*>(previous) - 1 + table.stride;
  for (const Word* end = table.tagged(table.used); tagged != end; tagged += table.stride) {
    if (*tagged != kRemoved) return tagged + 1;
  }
  return nullptr;
}

List copy_map(const Type* map_type, const List& map) {
  const List copy = rebuilt(map_type, map, map.length());
  if (!holds_plain_parts(map_type)) {
    for_each_map_part(map_type, copy, [](const Type* type, const Word* part) { retain(type, part); });
  }
  return copy;
}

std::size_t map_bytes(const List& map) {
  if (map.length() == 0) return 0;
  Table& table = table_of(map);
  return (table.tagged(table.used) - static_cast<Word*>(map.data)) * sizeof(Word);
}

}  // namespace pipec::rt
