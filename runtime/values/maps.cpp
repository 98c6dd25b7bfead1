#include "runtime/values/maps.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/values/block_cache.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

using Slot = MapTable::Slot;

constexpr std::size_t kLeastCapacity = 8;
constexpr std::size_t kMostEntries = std::size_t{1} << 31;

// Ints and Strings, the usual keys, skip the walk over their Type.

struct IntKeys {
  static Word hash(const Word* key) { return hash_word(*key); }
  static bool equal(const Word* left, const Word* right) { return *left == *right; }
  static int words() { return 1; }
};

struct StringKeys {
  [[gnu::always_inline]] static Word hash(const Word* key) { return hash_string(as_string(key)); }
  static bool equal(const Word* left, const Word* right) {
    return rt::equal(as_string(left), as_string(right));
  }
  static int words() { return 2; }
};

struct AnyKeys {
  Word hash(const Word* key) const { return rt::hash(type, key); }
  bool equal(const Word* left, const Word* right) const { return rt::equal(type, left, right); }
  int words() const { return type->words; }

  const Type* type;
};

template <typename Work>
[[gnu::always_inline]] inline auto with_keys_of(const Type* map_type, Work work) {
  const Type* type = map_type->parts[0];
  if (type->kind == Kind::kInt) return work(IntKeys{});
  return type->kind == Kind::kString ? work(StringKeys{}) : work(AnyKeys{type});
}

Word tag_of(const Type* map_type, const Word* key) {
  return with_keys_of(map_type, [&](auto keys) { return keys.hash(key) | 1; });
}

/// Where to look first: a slot with the tag's fingerprint, or an empty one. Several are tested at once, as a
/// branch for each would often be mispredicted.
[[gnu::always_inline]] inline std::size_t likely_slot(MapTable& table, Word tag) {
  constexpr int kWidth = 4;
  using Slots [[clang::ext_vector_type(kWidth)]] = Slot;
  using Bits [[clang::ext_vector_type(kWidth)]] = bool;
  const std::size_t home = table.home(tag);
  Slots slots;  // Past the index these are a part of the first entry, which can only stop the search early.
  std::memcpy(&slots, table.index() + home, sizeof slots);
  const Bits stops =
      __builtin_convertvector(((slots & ~table.slot_mask()) == table.fingerprint(tag)) | (slots == 0), Bits);
  const unsigned passed = std::countr_zero(__builtin_bit_cast(std::uint8_t, stops) | 1U << (kWidth - 1));
  return std::min<std::size_t>(home + passed, table.slot_mask());
}

/// The slot of the key's entry, or else the empty one where it belongs.
template <typename Keys>
[[gnu::always_inline]] inline Slot& find_slot(Keys keys, MapTable& table, const Word* key, Word tag) {
  for (std::size_t at = likely_slot(table, tag);; at = (at + 1) & table.slot_mask()) {
    Slot& slot = table.index()[at];
    if (slot == 0) return slot;
    if (table.fingerprint(slot) == table.fingerprint(tag) && keys.equal(key, table.tagged_at(slot) + 1))
      return slot;
  }
}

/// Gives a tag and its entry the next place, and leaves the entry to be written.
Word* add_tag(MapTable& table, Slot& empty_slot, Word tag) {
  Word* tagged = table.tagged(table.used++);
  empty_slot = table.fingerprint(tag) | table.used;
  *tagged = tag;
  return tagged + 1;
}

Slot& empty_slot_for(MapTable& table, Word tag) {
  std::size_t at = table.home(tag);
  while (table.index()[at] != 0) at = (at + 1) & table.slot_mask();
  return table.index()[at];
}

/// Moves later slots back over the gap, so that no probe has to pass removed entries.
void close_gap(MapTable& table, std::size_t gap) {
  Slot* const index = table.index();
  const std::size_t mask = table.slot_mask();
  for (std::size_t at = (gap + 1) & mask; index[at] != 0; at = (at + 1) & mask) {
    const std::size_t displacement = (at - table.home(*table.tagged_at(index[at]))) & mask;
    const bool moves = __builtin_unpredictable(displacement >= ((at - gap) & mask));
    index[gap] = index[at];  // If it stays, the gap is written again later.
    gap = moves ? at : gap;
  }
  index[gap] = 0;
}

std::size_t block_size(std::size_t capacity, std::size_t stride) {
  return sizeof(MapTable) + checked_size(static_cast<std::int64_t>(capacity), (1 + stride) * sizeof(Word));
}

/// A new block of the entries that are not removed, which it does not retain.
List rebuilt(const Type* map_type, const List& map, std::size_t least_capacity) {
  if (least_capacity > kMostEntries) throw JobError("a Map or a Set cannot hold more than 2147483648 keys");
  const auto capacity = static_cast<std::uint32_t>(std::bit_ceil(std::max(least_capacity, kLeastCapacity)));
  std::uint32_t stride = 1;
  for (const Type* part : map_type->parts) stride += part->words;
  const List result = {{reuse_block(block_size(capacity, stride), capacity), map.size_and_flags | kOwnedBit}};
  MapTable& table = MapTable::of(result) = {.capacity = capacity, .used = 0, .first = 0, .stride = stride};
  std::fill_n(table.index(), std::size_t{2} * capacity, 0);
  for (const Word* entry = nullptr; (entry = map_next(map, entry)) != nullptr;) {
    copy_few_words(entry, stride - 1, add_tag(table, empty_slot_for(table, entry[-1]), entry[-1]));
  }
  return result;
}

void resize(const Type* map_type, List& map, std::size_t least_capacity) {
  const List resized = rebuilt(map_type, map, least_capacity);
  free_map_block(map);
  map = resized;
}

[[gnu::noinline]] void unshare(const Type* map_type, List& map) {
  const List copy = copy_map(map_type, map);
  if (map.is_owned()) --map.header().references;
  map = copy;
}

/// Gives the new entry's value.
[[gnu::noinline]] Word* add_key(const Type* map_type, List& map, const Word* key, Word tag, Slot* slot) {
  if (MapTable::of(map).used == MapTable::of(map).capacity) {
    // A Map that loses keys as fast as it gains them stays sparse, and so is seldom rebuilt.
    const std::size_t length = map.length();
    const std::size_t wanted = length * (length <= MapTable::of(map).used / 2 ? 3 : 2);
    resize(map_type, map, std::max(std::min(wanted, kMostEntries), length + 1));
    slot = &empty_slot_for(MapTable::of(map), tag);
  }
  const Type* key_type = map_type->parts[0];
  if (!key_type->is_plain()) retain(key_type, key);
  ++map.size_and_flags;
  Word* value = copy_few_words(key, key_type->words, add_tag(MapTable::of(map), *slot, tag));
  clear_few_words(value, MapTable::of(map).stride - 1 - key_type->words);
  return value;
}

// These two are not inlined, so that Ints save no registers for the calls that other keys make.

template <typename Keys>
[[gnu::noinline]] const Word* find_value(Keys keys, MapTable& table, const Word* key) {
  const Slot slot = find_slot(keys, table, key, keys.hash(key) | 1);
  return slot == 0 ? nullptr : table.tagged_at(slot) + 1 + keys.words();
}

template <typename Keys>
[[gnu::noinline]] Word* find_or_add_value(Keys keys, const Type* map_type, List& map, const Word* key) {
  const Word tag = keys.hash(key) | 1;
  Slot& slot = find_slot(keys, MapTable::of(map), key, tag);
  return slot == 0 ? add_key(map_type, map, key, tag, &slot)
                   : MapTable::of(map).tagged_at(slot) + 1 + keys.words();
}

}  // namespace

const Word* map_find(const Type* map_type, const List& map, const Word* key) {
  if (map.length() == 0) return nullptr;
  MapTable& table = MapTable::of(map);
  return with_keys_of(map_type, [&](auto keys) { return find_value(keys, table, key); });
}

Word* map_slot(const Type* map_type, List& map, const Word* key) {
  if (!is_unshared(map)) unshare(map_type, map);
  return with_keys_of(map_type, [&](auto keys) { return find_or_add_value(keys, map_type, map, key); });
}

void prefetch_map_slot(const Type* map_type, const List& map, const Word* key) {
  MapTable& table = MapTable::of(map);
  __builtin_prefetch(table.index() + table.home(tag_of(map_type, key)));
}

void prefetch_map_entry(const Type* map_type, const List& map, const Word* key) {
  MapTable& table = MapTable::of(map);
  const Slot slot = table.index()[likely_slot(table, tag_of(map_type, key))];
  // For an empty slot the first entry will do, which saves a branch.
  const Word* tagged = table.tagged(std::max<Slot>(slot & table.slot_mask(), 1) - 1);
  __builtin_prefetch(tagged + 1);
  __builtin_prefetch(tagged + table.stride - 1);
}

void map_remove(const Type* map_type, List& map, const Word* key) {
  if (!is_unshared(map)) {
    if (map_find(map_type, map, key) == nullptr) return;
    unshare(map_type, map);
  }
  MapTable& table = MapTable::of(map);
  const Slot* slot =
      with_keys_of(map_type, [&](auto keys) { return &find_slot(keys, table, key, keys.hash(key) | 1); });
  if (*slot == 0) return;

  Word* tagged = table.tagged_at(*slot);
  close_gap(table, slot - table.index());
  *tagged = MapTable::kRemoved;
  --map.size_and_flags;
  if (!holds_plain_parts(map_type)) {
    const Type* key_type = map_type->parts[0];
    release(key_type, tagged + 1);
    if (map_type->kind == Kind::kMap) release(map_type->parts[1], tagged + 1 + key_type->words);
  }
  while (table.first < table.used && *table.tagged(table.first) == MapTable::kRemoved) ++table.first;
  // Keeps a loop over the Map proportional to its length.
  if (table.used > 8 * (map.length() + kLeastCapacity)) resize(map_type, map, 2 * map.length());
}

List copy_map(const Type* map_type, const List& map) {
  const List copy = rebuilt(map_type, map, map.length());
  retain_entries(map_type, copy);
  return copy;
}

std::size_t map_bytes(const List& map) {
  if (map.length() == 0) return 0;
  MapTable& table = MapTable::of(map);
  return (table.tagged(table.used) - static_cast<Word*>(map.data)) * sizeof(Word);
}

void free_map_block(const List& map) {
  recycle_block(map.data, block_size(MapTable::of(map).capacity, MapTable::of(map).stride));
}

}  // namespace pipec::rt
