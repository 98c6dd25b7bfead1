#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/abi/rows.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

/// Reads a sort key, which starts its row, as a sequence of 64-bit digits that order as the key does. A
/// number is one digit, and a String has one for each seven bytes. Of a List only the start has a digit, and
/// keys that tie on it have to be compared.
class KeyOrder {
 public:
  /// The place of a digit. Keys that have tied so far share it.
  struct Place {
    enum class State : std::uint8_t { kDigit, kAllEqual, kMustCompare };

    State state = State::kDigit;
    std::size_t leaf = 0;
    std::size_t byte = 0;
  };

  KeyOrder(const Type* key, bool ascending) : key_(key), ascending_(ascending) {}

  const Type* key() const { return key_; }
  Place first() const { return start_of(0); }
  /// Where keys go on that all have `digit` at `place`.
  Place after(Place place, Word digit) const;
  /// Whether keys that tie here are equal, whatever their digit.
  bool is_last(Place place) const {
    return place.leaf + 1 == key_->leaves.size() && !key_->leaves[place.leaf].type->is_reference();
  }

  /// How long a prefix, up to `most` bytes, two keys share in a String where they tie before `place`. Zero at
  /// any other leaf.
  std::size_t shared_bytes(Place place, const Word* left, const Word* right,
                           std::size_t most = SIZE_MAX) const {
    const Type::Leaf& leaf = key_->leaves[place.leaf];
    if (leaf.type->kind != Kind::kString) return 0;
    const std::string_view one = as_string(left + leaf.offset).view();
    const std::string_view other = as_string(right + leaf.offset).view();
    most = std::min({most, one.size(), other.size()});
    std::size_t shared = place.byte;
    if (most < sizeof(Word)) {
      while (shared < most && one[shared] == other[shared]) ++shared;
      return shared;
    }
    for (; shared < most; shared += sizeof(Word)) {
      const std::size_t at = std::min(shared, most - sizeof(Word));
      const Word difference = load_word(one.data() + at) ^ load_word(other.data() + at);
      if (difference != 0) return at + std::countr_zero(difference) / 8;
    }
    return most;
  }

  /// Writes the digits of rows `picks[0]`, `picks[1]`, ..., or of consecutive rows if `picks` is null.
  void digits(Place place, Batch rows, std::size_t row_words, const std::uint32_t* picks, Word* out) const;
  /// The first digits of consecutive rows, which are zero for a key with no leaves.
  void first_digits(Batch rows, std::size_t row_words, Word* out) const;
  Word digit(Place place, const Word* row) const;

  int compare(const Word* left, const Word* right) const {
    return ascending_ ? rt::compare(key_, left, right) : rt::compare(key_, right, left);
  }
  bool is_sorted(Batch rows, std::size_t row_words) const;

 private:
  Place start_of(std::size_t leaf) const {
    return {leaf < key_->leaves.size() ? Place::State::kDigit : Place::State::kAllEqual, leaf};
  }
  Word flip(const Type::Leaf& leaf) const { return leaf.descending == ascending_ ? ~Word{0} : 0; }

  const Type* key_;
  bool ascending_;
};

}  // namespace pipec::rt
