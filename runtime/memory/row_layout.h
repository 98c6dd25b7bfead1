#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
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
[[gnu::always_inline]] inline void copy_short(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t kStep = 16;
  const auto copy = [&](std::size_t at, auto size) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, size);
  };
  if (bytes >= kStep && bytes <= 4 * kStep) {
    const std::size_t last = bytes - kStep;
    for (const std::size_t at : {0UZ, std::min(last, kStep), std::min(last, 2 * kStep), last})
      copy(at, kStep);
  } else if (bytes > 4 * kStep && bytes <= 8 * kStep) {
    copy(0, 4 * kStep);
    copy(bytes - 4 * kStep, 4 * kStep);
  } else {
    copy(0, bytes);
  }
}

/// Flattens rows of one type (see value_ops.h). What a row points to is called its heap. Rows that point only
/// to Strings and to Lists of plain items take a path that never looks at the Type.
class RowLayout {
 public:
  explicit RowLayout(const Type* type);

  const Type* type() const { return type_; }
  std::size_t words() const { return words_; }
  std::size_t row_bytes() const { return words_ * sizeof(Word); }
  /// Whether what rows point to may hold pointers itself.
  bool is_nested() const { return nested_; }

  /// False if a bitwise copy of these rows, which start `stride` words apart, is complete.
  bool has_heap(Batch batch, std::size_t stride) const;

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
    for (const Block& block : blocks_) heap = block.flatten(row, heap);
    return heap;
  }

  struct Flattened {
    std::size_t rows;
    std::size_t heap_bytes;
  };
  /// The same for as many rows as have room at `heap`. Unless `heap_words` is null, it gets the size of each
  /// row's heap.
  Flattened flatten(Word* rows, std::size_t stride, std::size_t count, std::span<std::byte> heap,
                    std::uint32_t* heap_words) const;

  /// Mends flattened rows whose heap has moved.
  void relocate(Word* rows, std::size_t count, std::ptrdiff_t distance) const {
    if (nested_) return rt::relocate(type_, rows, count, distance);
    for (const Block& block : blocks_) {
      for (Word* row = rows; row != rows + count * words_; row += words_) {
        row[block.offset] += block.bytes(row) > 0 ? distance : 0;
      }
    }
  }

  /// Points rows that are not nested at their heaps, which lie in order from `heap` on. Gives the end of
  /// those.
  const std::byte* attach(Word* rows, std::size_t count, const std::byte* heap) const;

 private:
  /// A Reference to bytes that hold no further References.
  struct Block {
    std::size_t bytes(const Word* row) const {
      const Word size_and_flags = row[offset + 1];
      if (is_string && (size_and_flags & String::kLongBit) == 0) return 0;
      return (size_and_flags & (String::kLongBit - 1)) * item_bytes;
    }

    std::byte* flatten(Word* row, std::byte* heap) const {
      auto& reference = *reinterpret_cast<Reference*>(row + offset);
      const std::size_t size = bytes(row);
      if (size > 0) {
        copy_short(heap, reference.data, size);
        reference = {heap, reference.size_and_flags & ~kOwnedBit};
      } else if (!is_string) {
        reference = {};
      }
      return heap + padded(size);
    }

    const std::byte* attach(Word* row, const std::byte* heap) const {
      const std::size_t size = bytes(row);
      row[offset] = size > 0 ? reinterpret_cast<Word>(heap) : row[offset];
      return heap + padded(size);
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
