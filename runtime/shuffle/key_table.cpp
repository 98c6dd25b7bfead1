#include "runtime/shuffle/key_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/shuffle/word_copy.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// A table of more bytes than this outgrows a core's own cache, so its lookups prefetch.
constexpr std::size_t kCachedBytes = 512 << 10;

/// The keys that this many slots may hold. Small tables can afford to be sparse, which spares collisions.
constexpr std::size_t keys_for(std::size_t slots) {
  if (slots <= (32 << 10)) return slots / 8;
  return slots <= (256 << 10) ? slots / 4 : slots / 2;
}

template <typename Width>
bool same_words(const Word* a, const Word* b, Width width) {
  Word difference = 0;
  for (std::size_t i = 0; i < width; ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace

/// Linear probing. Of a hash's low 32 bits, the upper ones pick its home and the others are its tag.
struct KeyTable::Slots {
  Slot* first;
  int bits;
  Slot id_mask;

  Slot* home(KeyHash hash) const { return first + (static_cast<Slot>(hash) >> (32 - bits)); }
  Slot* after(const Slot* slot) const { return first + ((slot - first + 1) & id_mask); }
  Slot tag(KeyHash hash) const { return static_cast<Slot>(hash) << bits; }
  bool has_tag(Slot slot, KeyHash hash) const { return (slot ^ tag(hash)) <= id_mask; }

  /// The id in the home slot if its tag fits, or else the next. An empty slot follows the last.
  KeyId likely_id(KeyHash hash) const {
    const Slot* slot = home(hash);
    return slot[has_tag(*slot, hash) ? 0 : 1] & id_mask;
  }
};

KeyTable::KeyTable(const Type* key, std::size_t entry_words)
    : key_(key),
      entry_words_(entry_words),
      compares_as_words_(key->is_plain() && !key->has_float),
      arena_(key) {
  reserve(1);
}

KeyTable::Slots KeyTable::slots() const {
  return {slots_.data<Slot>(), slot_bits_, (Slot{1} << slot_bits_) - 1};
}

/// The first pass. Lists the rows whose ids it could not settle, and gives their number.
template <typename Width>
std::size_t KeyTable::guess(KeyedRows rows, Width width, const KeyHash* hashes, KeyId* ids,
                            std::uint32_t* unsettled) const {
  const Slots slots = this->slots();
  const Word* const entries = entry(0);
  const std::size_t entry_words = entry_words_;
  std::size_t count = 0;
  const auto check = [&](std::size_t row, KeyId id) {
    unsettled[count] = row;
    count += static_cast<int>(id == 0) |
             static_cast<int>(!same_words(entries + id * entry_words, rows[row], width));
  };

  if (bytes() <= kCachedBytes) {
    for (std::size_t row = 0; row < rows.count; ++row) ids[row] = slots.likely_id(hashes[row]);
    for (std::size_t row = 0; row < rows.count; ++row) check(row, ids[row]);
    return count;
  }
  for (std::size_t row = 0; row < rows.count; ++row) __builtin_prefetch(slots.home(hashes[row]));
  for (std::size_t row = 0; row < rows.count; ++row) {
    const KeyId id = ids[row] = slots.likely_id(hashes[row]);
    __builtin_prefetch(entries + id * entry_words);
  }
  for (std::size_t row = 0; row < rows.count; ++row) check(row, ids[row]);
  for (const Type::Leaf& leaf : key_->references) {
    for (std::size_t i = 0; i < count && arena_.bytes() > 0; ++i) {
      __builtin_prefetch(reinterpret_cast<const void*>(entry(ids[unsettled[i]])[leaf.offset]));
    }
  }
  return count;
}

/// The second pass: the key's slot, or the empty one where it belongs.
template <typename Width>
[[gnu::always_inline]] inline KeyTable::Slot* KeyTable::search(const Slots& slots, const Word* key,
                                                               Width width, KeyHash hash) const {
  Slot* slot = slots.home(hash);
  for (; *slot != 0; slot = slots.after(slot)) {
    if (!slots.has_tag(*slot, hash)) continue;
    const Word* known = entry(*slot & slots.id_mask);
    if (same_words(known, key, width) || (!compares_as_words_ && equal(key_, known, key))) break;
  }
  return slot;
}

std::size_t KeyTable::insert(KeyedRows rows, KeyId* ids, std::uint32_t* founders) {
  KeyHash hashes[kBatchRows];
  hash_keys(key_, rows, hashes);
  const std::size_t old_size = size_;
  with_row_width(key_->words, [&](auto width) {
    std::uint32_t* const unsettled = founders;  // The founders are among these, so one list serves.
    const std::size_t unsettled_count = guess(rows, width, hashes, ids, unsettled);
    reserve(size_ + unsettled_count);

    const Slots slots = this->slots();
    const bool plain = key_->is_plain();
    std::size_t added = 0;
    for (std::size_t i = 0; i < unsettled_count; ++i) {
      const std::uint32_t row = unsettled[i];
      Slot* slot = search(slots, rows[row], width, hashes[row]);
      if (*slot == 0) {
        const std::size_t id = size_ + ++added;
        *slot = slots.tag(hashes[row]) | id;
        copy_words(entry(id), rows[row], width);
        if (!plain) arena_.keep(entry(id));
        founders[added - 1] = row;
      }
      ids[row] = *slot & slots.id_mask;
    }
    size_ += added;
  });
  return size_ - old_size;
}

void KeyTable::find(KeyedRows rows, KeyId* ids) const {
  KeyHash hashes[kBatchRows];
  std::uint32_t unsettled[kBatchRows];
  hash_keys(key_, rows, hashes);
  with_row_width(key_->words, [&](auto width) {
    const std::size_t unsettled_count = guess(rows, width, hashes, ids, unsettled);
    const Slots slots = this->slots();
    for (std::size_t i = 0; i < unsettled_count; ++i) {
      const std::uint32_t row = unsettled[i];
      ids[row] = *search(slots, rows[row], width, hashes[row]) & slots.id_mask;
    }
  });
}

void KeyTable::reserve(std::size_t keys) {
  if (keys > entry_capacity_) {
    const std::size_t entry_bytes = entry_words_ * sizeof(Word);
    entry_capacity_ = std::max(keys, 2 * entry_capacity_);
    Buffer grown(std::max((entry_capacity_ + 1) * entry_bytes, sizeof(Word)));
    std::memset(grown.data(), 0, entry_bytes);
    if (size_ > 0) std::memcpy(grown.data() + entry_bytes, entry(1), size_ * entry_bytes);
    entries_ = std::move(grown);
  }
  if (keys > slot_capacity_) make_slots(keys);
}

void KeyTable::clear() {
  arena_.clear();
  make_slots(std::exchange(size_, 0));
}

/// Places the entries in order, so that the earliest keys, which tend to be the commonest, stay at home.
void KeyTable::make_slots(std::size_t keys) {
  constexpr std::size_t kFewestSlots = 1024;
  std::size_t count = kFewestSlots;
  while (keys_for(count) < keys) count *= 2;
  slot_bits_ = std::countr_zero(count);
  slot_capacity_ = keys_for(count);
  const std::size_t slot_bytes = (count + 1) * sizeof(Slot);
  if (slots_.size() < slot_bytes) {
    slots_ = {};
    slots_ = Buffer(slot_bytes);
  }
  std::memset(slots_.data(), 0, slot_bytes);

  const Slots slots = this->slots();
  KeyId id = 0;
  for_each_slice(entries(), entry_words_, [&](KeyedRows rows) {
    KeyHash hashes[kBatchRows];
    hash_keys(key_, rows, hashes);
    for (std::size_t row = 0; row < rows.count; ++row) __builtin_prefetch(slots.home(hashes[row]));
    for (std::size_t row = 0; row < rows.count; ++row) {
      Slot* slot = slots.home(hashes[row]);
      while (*slot != 0) slot = slots.after(slot);
      *slot = slots.tag(hashes[row]) | ++id;
    }
    return true;
  });
}

}  // namespace pipec::rt
