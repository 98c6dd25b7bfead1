#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// Padded memory for a batch of rows to borrow from. Clearing it keeps the memory, so a reader soon stops
/// allocating.
class Arena {
 public:
  /// Uninitialised.
  char* bytes(std::size_t size) { return reinterpret_cast<char*>(words((size + 7) / sizeof(Word))); }
  Word* zeroed_words(std::size_t count);
  String copy(std::string_view text);
  /// Repoints a bitwise copy of a value, which owns nothing, at copies made here. Gives their size.
  std::size_t keep(const Type* type, Word* value);
  /// The same for many values, each of which is plain or a borrowed String.
  void keep_strings(const Type* type, Word* values, std::size_t count);
  /// Trades an owned value for a deeply borrowed copy.
  void adopt(const Type* type, Word* value);

  void clear();

 private:
  struct Block {
    std::unique_ptr<Word[]> words;
    std::size_t size;
  };

  Word* words(std::size_t count) {
    if (cursor_ == nullptr || count > static_cast<std::size_t>(limit_ - cursor_)) add_block(count);
    cursor_ += count;
    return cursor_ - count;
  }
  void add_block(std::size_t at_least);

  std::vector<Block> blocks_;
  Word* cursor_ = nullptr;
  Word* limit_ = nullptr;
};

/// A List that borrows `length` items.
inline List borrow_list(Word* items, std::size_t length) {
  return {{length == 0 ? nullptr : items, length}};
}

/// Writes a Map or a Set that borrows from the arena. Of entries with equal keys, the last value wins.
void build_map(const Type* map_type, const Word* entries, std::size_t count, Arena& arena, Word* result);

}  // namespace pipec::rt
