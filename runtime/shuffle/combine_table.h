#pragma once

#include <cstddef>
#include <vector>

#include "runtime/abi/kernel.h"
#include "runtime/shuffle/key_shortcut.h"

namespace pipec::rt {

/// How the values of a key become its state.
struct Aggregation {
  const Type* key;
  const Type* state;
  const Type* input;   // A key and then a value.
  const Type* output;  // A key and then a state.
  Combiner kernels;    // Null for `distinct`, whose rows are all key.
  const Word* captures;
  bool exact;  // Any order and grouping of the rows gives the same output rows.
};

/// A state for each key, which generated kernels update a batch at a time.
class CombineTable {
 public:
  explicit CombineTable(const Aggregation& aggregation);
  CombineTable(const CombineTable&) = delete;
  ~CombineTable();

  /// Folds in input rows.
  void add(KeyedRows rows);
  /// Folds in output rows, which come after all so far.
  void merge(KeyedRows rows);
  void clear();

  /// Its entries are the output rows.
  const KeyTable& keys() const { return keys_; }
  /// The bytes that the states point to. It visits them all.
  std::size_t measure_states() const;

 private:
  template <typename Found>
  void fold(KeyedRows rows, UpdateKernel update, Found found);
  Word* state(std::size_t id) const { return keys_.entry(id) + aggregation_.key->words; }
  void release_states();

  const Aggregation& aggregation_;
  KeyTable keys_;
  KeyShortcut shortcut_;
};

/// Pushes a table's entries in the order of their hashes, which does not depend on how they came.
bool push_in_hash_order(const KeyTable& table, RowSink& sink);

}  // namespace pipec::rt
