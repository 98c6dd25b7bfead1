#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/row_layout.h"

namespace pipec::rt {

/// Where one word of a row lies in the packed row: as a code, less the least code of its page.
struct PackedField {
  enum class Coding : std::uint8_t {
    kAsItIs,
    kDecimal,      // A Float with few decimals, as a whole number.
    kSize,         // The last word of a String, turned so that the size of an inline one comes first.
    kInlineBytes,  // The first word of a String, or zero if that is a pointer.
    kDropped,      // The pointer of a List.
  };

  Word least = 0;
  std::uint32_t word = 0;
  std::uint8_t shift = 0;
  std::uint8_t bits = 0;
  Coding coding = Coding::kAsItIs;
  std::uint8_t decimals = 0;
};

/// Stores rows in fewer words, and gives back the very same bits. It keeps no pointers: what rows point to
/// must be kept in their order, and may then move freely.
class RowPacking {
 public:
  /// The fields that one vector unpacks. It may write so many words past the last row.
  static constexpr std::size_t kLanes = 4;
  struct Lanes {
    std::array<Word, kLanes> word, shift, mask, least, turn;
  };

  /// Leaves rows as they are.
  RowPacking() = default;
  explicit RowPacking(std::vector<PackedField> fields);
  /// The tightest for these flattened rows, or none if it would save little.
  static RowPacking fitted_to(const RowLayout& layout, Batch rows);

  explicit operator bool() const { return !fields_.empty(); }
  std::span<const PackedField> fields() const { return fields_; }
  /// Of a packed row.
  std::size_t words() const { return words_; }
  std::size_t bytes_saved_per_row() const { return (fields_.size() - words_) * sizeof(Word); }

  // These take at most kBatchRows rows.
  void pack(Batch rows, Word* packed) const;
  /// Rows that have a heap still need `RowLayout::attach`.
  void unpack(const Word* packed, std::size_t count, Word* rows) const;

 private:
  std::vector<PackedField> fields_;  // One for each word of a row.
  std::vector<Lanes> lanes_;         // The same, kLanes at a time.
  std::size_t words_ = 0;
};

}  // namespace pipec::rt
