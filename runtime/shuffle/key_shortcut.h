#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/shuffle/key_table.h"

namespace pipec::rt {

/// A quicker way into a KeyTable that has settled on a few keys: a sparse array of ids, indexed by a cheap
/// hash of a key's words whatever their type, which one loop looks up and checks. Keys that it misses go the
/// usual way, so it changes no result, and it steps aside while they are many.
class KeyShortcut {
 public:
  /// As `KeyTable::insert`.
  std::size_t insert(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders);
  /// Must be called when the table is cleared.
  void clear();

 private:
  static constexpr std::size_t kLeastPatience = 32;

  void build(const KeyTable& table);
  std::size_t insert_missed(KeyTable& table, KeyedRows rows, KeyId* ids, std::span<std::uint32_t> missed);

  std::vector<std::uint16_t> ids_;  // Empty while it stands aside.
  int shift_ = 0;
  std::size_t rows_waited_ = 0;
  std::size_t patience_ = kLeastPatience;  // The rows for each key that must pass before it is built.
  std::vector<Word> missed_keys_;
};

}  // namespace pipec::rt
