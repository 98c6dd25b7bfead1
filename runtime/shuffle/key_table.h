// The one hash table under every keyed operation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/memory/budget.h"
#include "runtime/memory/value_arena.h"
#include "runtime/shuffle/key_hash.h"

namespace pipec::rt {

/// Numbers keys from 1, in the order in which they first came. 0 stands for an absent key.
using KeyId = std::uint32_t;

/// Entries lie side by side in the order of their ids, each a key and then a payload that is the user's to
/// write, so they are rows that can be pushed as they are, and the commonest keys share cache lines. A sparse
/// array of 32-bit slots, each an id under some bits of its hash, leads to them.
///
/// Keys are looked up a batch at a time. A first pass, free of branches, settles each key that is near its
/// home slot and has the very words of its entry. Keys that point elsewhere, such as long Strings, are then
/// compared in depth. Only new and displaced keys are searched for one by one.
class KeyTable {
 public:
  KeyTable(const Type* key, std::size_t entry_words);

  /// Gives each row's id, adding the keys that are new. Lists the rows that added one in `founders`, in
  /// order, and gives their number. Entries may move.
  std::size_t insert(KeyedRows rows, KeyId* ids, std::uint32_t* founders);
  /// Threads may call this at once.
  void find(KeyedRows rows, KeyId* ids) const;
  /// Makes room for this many keys in all.
  void reserve(std::size_t keys);
  /// Forgets all keys, and expects as many again.
  void clear();

  std::size_t size() const { return size_; }
  /// Entry 0 is all zero.
  Word* entry(std::size_t id) const { return entries_.data<Word>() + id * entry_words_; }
  Batch entries() const { return {entry(1), size_}; }
  const Type* key_type() const { return key_; }
  std::size_t entry_words() const { return entry_words_; }
  /// The memory that the keys need. It depends on them alone.
  std::size_t bytes() const {
    return size_ * (entry_words_ * sizeof(Word) + 2 * sizeof(Slot)) + arena_.bytes();
  }
  /// What the keys point to.
  std::size_t heap_bytes() const { return arena_.bytes(); }

 private:
  using Slot = std::uint32_t;
  struct Slots;

  Slots slots() const;
  void make_slots(std::size_t keys);
  template <typename Width>
  std::size_t guess(KeyedRows rows, Width width, const KeyHash* hashes, KeyId* ids,
                    std::uint32_t* unsettled) const;
  template <typename Width>
  std::size_t settle(KeyedRows rows, Width width, const KeyHash* hashes, KeyId* ids,
                     std::span<std::uint32_t> unsettled);
  std::size_t confirm(KeyedRows rows, const KeyId* ids, std::span<std::uint32_t> unsettled) const;
  /// The key's slot, or the empty one where it belongs.
  [[gnu::noinline]] Slot* search(const Word* key, KeyHash hash) const;

  const Type* key_;
  std::size_t entry_words_;

  std::size_t size_ = 0;
  std::size_t entry_capacity_ = 0;
  std::size_t slot_capacity_ = 0;  // In keys.
  int slot_bits_ = 0;
  Buffer entries_;
  Buffer slots_;
  ValueArena arena_;
};

}  // namespace pipec::rt
