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

constexpr std::size_t kGroupSlots = 4;

/// The keys that this many slots may hold. Small tables can afford to be sparse, so that no group overflows.
constexpr std::size_t keys_for(std::size_t slots) {
  return slots <= (64 << 10) ? slots / 4 : slots / 2;
}

}  // namespace

/// Slots come in groups of four, which one vector instruction compares. A key takes the first empty slot from
/// the start of its home group on. Of a hash's low 32 bits, the upper ones pick the home and the others are
/// the tag.
struct KeyTable::Slots {
  Slot* first;
  int bits;
  Slot id_mask;

  Slot* home(KeyHash hash) const { return first + ((static_cast<Slot>(hash) >> (32 - bits)) & -kGroupSlots); }
  Slot* after(const Slot* group) const { return first + ((group - first + kGroupSlots) & id_mask); }
  Slot tag(KeyHash hash) const { return static_cast<Slot>(hash) << bits; }

  /// Bit i says whether the group's slot i, under `mask`, is `wanted`.
  static unsigned match(const Slot* group, Slot mask, Slot wanted) {
    using Group [[clang::ext_vector_type(kGroupSlots)]] = Slot;
    using Bits [[clang::ext_vector_type(kGroupSlots)]] = bool;
    const Bits hits =
        __builtin_convertvector((*reinterpret_cast<const Group*>(group) & mask) == wanted, Bits);
    return __builtin_bit_cast(std::uint8_t, hits) & ((1U << kGroupSlots) - 1);
  }
  unsigned tagged(const Slot* group, KeyHash hash) const { return match(group, ~id_mask, tag(hash)); }
  static unsigned empty(const Slot* group) { return match(group, ~Slot{0}, 0); }

  /// The id in the first slot of the home group whose tag fits, or else in its last.
  KeyId likely_id(KeyHash hash) const {
    const Slot* group = home(hash);
    return group[std::countr_zero(tagged(group, hash) | 1U << (kGroupSlots - 1))] & id_mask;
  }

  /// Where a key belongs if its home group shows at a glance that it is absent, or else null.
  Slot* plain_vacancy(KeyHash hash) const {
    Slot* group = home(hash);
    const unsigned vacant = empty(group);
    if (vacant == 0 || tagged(group, hash) != 0) return nullptr;
    Slot* slot = group + std::countr_zero(vacant);
    [[assume(slot != nullptr)]];
    return slot;
  }

  /// The first slot whose id `is_key` accepts, or else the empty one where the key belongs.
  template <typename IsKey>
  [[gnu::always_inline]] Slot* search(KeyHash hash, IsKey is_key) const {
    for (Slot* group = home(hash);; group = after(group)) {
      const unsigned vacant = empty(group);
      for (unsigned hits = tagged(group, hash) & ~vacant; hits != 0; hits &= hits - 1) {
        Slot* slot = group + std::countr_zero(hits);
        if (is_key(*slot & id_mask)) return slot;
      }
      if (vacant != 0) return group + std::countr_zero(vacant);
    }
  }
};

KeyTable::KeyTable(const Type* key, std::size_t entry_words)
    : key_(key), entry_words_(entry_words), arena_(key) {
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

  if (bytes() <= kCachedBytes) {
    for (std::size_t row = 0; row < rows.count; ++row) ids[row] = slots.likely_id(hashes[row]);
  } else {
    for (std::size_t row = 0; row < rows.count; ++row) __builtin_prefetch(slots.home(hashes[row]));
    for (std::size_t row = 0; row < rows.count; ++row) {
      ids[row] = slots.likely_id(hashes[row]);
      __builtin_prefetch(entries + ids[row] * entry_words);
    }
  }
  for (std::size_t row = 0; row < rows.count; ++row) {
    unsettled[count] = row;
    count += static_cast<int>(ids[row] == 0) |
             static_cast<int>(!same_words(entries + ids[row] * entry_words, rows[row], width));
  }
  return arena_.bytes() == 0 ? count : confirm(rows, ids, {unsettled, count});
}

/// Keys that point elsewhere never have the words of their entries, so their likely ids are checked in depth.
/// Leaves the rows that are still unsettled, and gives their number.
std::size_t KeyTable::confirm(KeyedRows rows, const KeyId* ids, std::span<std::uint32_t> unsettled) const {
  const KeyedRows entries{entry(0), entry_words_};
  if (bytes() > kCachedBytes) {
    for (const Type::Leaf& leaf : key_->references) {
      for (const std::uint32_t row : unsettled) {
        __builtin_prefetch(reinterpret_cast<const void*>(entries[ids[row]][leaf.offset]));
      }
    }
  }
  const auto keep_unless = [&](auto same) {
    std::size_t count = 0;
    for (const std::uint32_t row : unsettled) {
      unsettled[count] = row;
      count += static_cast<std::size_t>(ids[row] == 0 || !same(entries[ids[row]], rows[row]));
    }
    return count;
  };
  if (key_->kind == Kind::kString) return keep_unless(same_string);
  return keep_unless([leaves = std::span(key_->leaves)](const Word* a, const Word* b) {
    return std::ranges::all_of(leaves, [=](const Type::Leaf& leaf) {
      const Word* left = a + leaf.offset;
      const Word* right = b + leaf.offset;
      if (leaf.type->kind == Kind::kString) return same_string(left, right);
      return leaf.type->is_reference() ? equal(leaf.type, left, right) : *left == *right;
    });
  });
}

KeyTable::Slot* KeyTable::search(const Word* key, KeyHash hash) const {
  return slots().search(hash, [&](KeyId id) {
    return key_->kind == Kind::kString ? same_string(entry(id), key) : equal(key_, entry(id), key);
  });
}

/// The second pass. A plainly new key takes no call, so the loop keeps its state in registers.
template <typename Width>
[[gnu::noinline]] std::size_t KeyTable::settle(KeyedRows rows, Width width, const KeyHash* hashes, KeyId* ids,
                                               std::span<std::uint32_t> unsettled) {
  const Slots slots = this->slots();
  const std::size_t entry_words = entry_words_;
  const Word* const entries = entry(0);
  Word* next_entry = entry(size_ + 1);
  auto last_id = static_cast<KeyId>(size_);
  std::uint32_t* founders = unsettled.data();
  for (const std::uint32_t row : unsettled) {
    const KeyHash hash = hashes[row];
    Slot* slot = slots.plain_vacancy(hash);
    if (slot == nullptr) {
      // An earlier row of this batch may have added the key.
      const KeyId likely = ids[row] = slots.likely_id(hash);
      if (likely != 0 && same_words(entries + likely * entry_words, rows[row], width)) continue;
      slot = search(rows[row], hash);
      ids[row] = *slot & slots.id_mask;
      if (*slot != 0) continue;
    }
    ids[row] = ++last_id;
    *slot = slots.tag(hash) | last_id;
    copy_words(next_entry, rows[row], width);
    next_entry += entry_words;
    *founders++ = row;
  }
  return last_id - std::exchange(size_, last_id);
}

std::size_t KeyTable::insert(KeyedRows rows, KeyId* ids, std::uint32_t* founders) {
  KeyHash hashes[kBatchRows];
  hash_keys(key_, rows, hashes);
  std::size_t added = 0;
  with_row_width(key_->words, [&](auto width) {
    // The founders are among the unsettled rows, so one list serves.
    const std::span unsettled(founders, guess(rows, width, hashes, ids, founders));
    reserve(size_ + unsettled.size());
    added = settle(rows, width, hashes, ids, unsettled);
  });
  if (added > 0) arena_.keep(entry(size_ + 1 - added), entry_words_, added);
  return added;
}

void KeyTable::find(KeyedRows rows, KeyId* ids) const {
  KeyHash hashes[kBatchRows];
  std::uint32_t unsettled[kBatchRows];
  std::size_t unsettled_count = 0;
  hash_keys(key_, rows, hashes);
  with_row_width(key_->words,
                 [&](auto width) { unsettled_count = guess(rows, width, hashes, ids, unsettled); });

  const Slots slots = this->slots();
  for (const std::uint32_t row : std::span(unsettled, unsettled_count)) {
    ids[row] =
        slots.plain_vacancy(hashes[row]) != nullptr ? 0 : *search(rows[row], hashes[row]) & slots.id_mask;
  }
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
  const std::size_t slot_bytes = count * sizeof(Slot);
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
      *slots.search(hashes[row], [](KeyId) { return false; }) = slots.tag(hashes[row]) | ++id;
    }
    return true;
  });
}

}  // namespace pipec::rt
