#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

/// Calls `body(words)`, where the usual row widths are constants, so that copies of rows are unrolled.
template <std::size_t kWords = 1>
void with_row_width(std::size_t words, const auto& body) {
  if constexpr (kWords > 6) {
    body(words);
  } else if (words == kWords) {
    body(std::integral_constant<std::size_t, kWords>{});
  } else {
    with_row_width<kWords + 1>(words, body);
  }
}

/// Like memcpy, but without a call for the short blocks that rows point to.
inline void copy_short(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t kStep = 16;
  if (bytes < kStep || bytes > 4 * kStep) {
    std::memcpy(to, from, bytes);
    return;
  }
  const auto copy_step = [&](std::size_t at) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, kStep);
  };
  const std::size_t last = bytes - kStep;
  copy_step(0);
  copy_step(last < kStep ? last : kStep);
  copy_step(last < 2 * kStep ? last : 2 * kStep);
  copy_step(last);
}

/// Flattens rows of one type (see value_ops.h). What a row points to is called its heap. Rows that point only
/// to Strings and to Lists of plain items take a path that never looks at the Type.
class RowLayout {
 public:
  explicit RowLayout(const Type* type);

  const Type* type() const { return type_; }
  std::size_t words() const { return words_; }
  std::size_t row_bytes() const { return words_ * sizeof(Word); }

  /// False if a bitwise copy of these rows is complete.
  bool has_heap(Batch batch) const;

  /// A multiple of 8.
  std::size_t heap_bytes(const Word* row) const {
    if (nested_) return flat_size(type_, row);
    std::size_t bytes = 0;
    for (const Block& block : blocks_) bytes += padded(block.bytes(row));
    return bytes;
  }

  /// Repoints `row`, a bitwise copy, at a copy of its heap. Gives the end of that.
  std::byte* flatten(Word* row, std::byte* heap) const {
    if (nested_) return rt::flatten(type_, row, heap);
    for (const Block& block : blocks_) {
      auto& reference = *reinterpret_cast<Reference*>(row + block.offset);
      if (const std::size_t bytes = block.bytes(row); bytes > 0) {
        copy_short(heap, reference.data, bytes);
        reference = {heap, reference.size_and_flags & ~kOwnedBit};
        heap += padded(bytes);
      } else if (!block.is_string) {
        reference = {};
      }
    }
    return heap;
  }

  /// Mends flattened rows whose heap has moved.
  void relocate(Word* rows, std::size_t count, std::ptrdiff_t distance) const {
    if (nested_) return rt::relocate(type_, rows, count, distance);
    for (const Block& block : blocks_) {
      for (Word* row = rows; row != rows + count * words_; row += words_) {
        row[block.offset] += block.bytes(row) > 0 ? distance : 0;
      }
    }
  }

 private:
  /// A Reference to bytes that hold no further References.
  struct Block {
    std::size_t bytes(const Word* row) const {
      const Word size_and_flags = row[offset + 1];
      if (is_string && (size_and_flags & String::kLongBit) == 0) return 0;
      return (size_and_flags & (String::kLongBit - 1)) * item_bytes;
    }

    int offset;
    bool is_string;
    std::size_t item_bytes;
  };

  static std::size_t padded(std::size_t bytes) { return (bytes + sizeof(Word) - 1) & ~(sizeof(Word) - 1); }

  const Type* type_;
  std::size_t words_;
  std::vector<Block> blocks_;
  bool nested_ = false;
};

/// Fails the job if one row with a heap of this size is more than the budget allows for.
void check_row_fits(const Type* type, std::size_t heap_bytes);

}  // namespace pipec::rt
