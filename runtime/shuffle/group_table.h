#pragma once

#include <cstddef>
#include <vector>

#include "runtime/shuffle/key_shortcut.h"
#include "runtime/shuffle/pile.h"

namespace pipec::rt {

/// The values of each key, side by side and in their order. An entry is a key and then a borrowed List for
/// each side, which is a row of `groupByKey` or of `cogroup`. A join builds one of one side.
class GroupTable {
 public:
  GroupTable(const Type* key, const std::vector<const Type*>& values);
  /// Of one side, with all these pairs.
  static GroupTable of_pairs(const RunsPtr& pairs);

  /// Replaces the contents with the pile's sides from `first_side` on, which hold pairs or bundles. It counts
  /// each key's values in one pass and places them in another, so that no List ever grows.
  void build(const Pile& pile, int first_side);

  const KeyTable& keys() const { return keys_; }
  const List& values(KeyId id) const { return *list(id, 0); }
  /// Whether no key has two values on the first side.
  bool is_unique() const { return is_unique_; }

 private:
  struct Side {
    bool is_bundle(const Type* row) const { return row->parts[1] != value; }

    const Type* value;
    std::vector<std::size_t> counts;  // By id. While values are placed, where the key's next one goes.
    Buffer ids;                       // Of each row.
    Buffer values;
    ValueArena arena;
  };

  List* list(std::size_t id, std::size_t side) const {
    return reinterpret_cast<List*>(keys_.entry(id) + key_words_) + side;
  }
  void count(const Pile& pile, int pile_side, Side& side);
  void lay_out(std::size_t index);
  void place(const Pile& pile, int pile_side, Side& side);

  KeyTable keys_;
  KeyShortcut shortcut_;
  std::size_t key_words_;
  std::vector<Side> sides_;
  bool is_unique_ = true;
};

}  // namespace pipec::rt
