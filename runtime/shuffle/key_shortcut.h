#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/shuffle/key_table.h"

namespace pipec::rt {

/// Two quicker ways into a KeyTable. Neither changes a result, and each is taken only while it pays.
///
///   - Once the table has settled on a few keys: a sparse array of ids, indexed by a cheap hash of a key's
///     words, whatever their type. Keys that it misses go the usual way.
///   - While equal keys follow each other, as in sorted input: only the first of each run is looked up.
class KeyShortcut {
 public:
  /// As `KeyTable::insert`.
  std::size_t insert(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders);
  /// Must be called when the table is cleared.
  void clear();

 private:
  static constexpr std::size_t kLeastPatience = 32;

  void build(const KeyTable& table);
  std::size_t insert_runs(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders);
  std::size_t insert_some(KeyTable& table, KeyedRows rows, KeyId* ids, std::span<std::uint32_t> chosen);

  std::vector<std::uint16_t> ids_;  // Empty while it stands aside.
  int shift_ = 0;
  std::size_t rows_waited_ = 0;
  std::size_t patience_ = kLeastPatience;  // The rows for each key that must pass before it is built.
  bool in_runs_ = false;
  std::vector<Word> chosen_keys_;
};

}  // namespace pipec::rt
