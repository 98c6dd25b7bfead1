#include "runtime/io/arena.h"

#include <algorithm>
#include <span>

#include "runtime/values/maps.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kFirstBlockWords = 512;

}  // namespace

Word* Arena::zeroed_words(std::size_t count) {
  Word* start = words(count);
  std::fill_n(start, count, 0);
  return start;
}

String Arena::copy(std::string_view text) {
  char* start = bytes(text.size());
  std::ranges::copy(text, start);
  return String::borrow(start, text.size());
}

std::size_t Arena::keep(const Type* type, Word* value) {
  const std::size_t size = flat_size(type, value);
  flatten(type, value, reinterpret_cast<std::byte*>(bytes(size)));
  return size;
}

void Arena::keep_strings(const Type* type, Word* values, std::size_t count) {
  if (type->is_plain()) return;
  for (String& text : std::span(reinterpret_cast<String*>(values), count)) {
    if (!text.is_inline()) text = copy(text.view());
  }
}

void Arena::adopt(const Type* type, Word* value) {
  Word* owned = std::copy_n(value, type->words, words(type->words)) - type->words;
  keep(type, value);
  release(type, owned);
}

void Arena::clear() {
  if (blocks_.empty()) return;
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  cursor_ = blocks_.back().words.get();
}

void Arena::add_block(std::size_t at_least) {
  const std::size_t size = std::max(at_least, blocks_.empty() ? kFirstBlockWords : 2 * blocks_.back().size);
  blocks_.push_back({std::make_unique_for_overwrite<Word[]>(size + kReadPadding / sizeof(Word)), size});
  cursor_ = blocks_.back().words.get();
  limit_ = cursor_ + size;
}

void build_map(const Type* map_type, const Word* entries, std::size_t count, Arena& arena, Word* result) {
  const int key_words = map_type->parts[0]->words;
  const int value_words = map_type->kind == Kind::kMap ? map_type->parts[1]->words : 0;
  List& map = as_list(result) = {};
  for (std::size_t i = 0; i < count; ++i, entries += key_words + value_words) {
    std::copy_n(entries + key_words, value_words, map_slot(map_type, map, entries));
  }
  arena.adopt(map_type, result);
}

}  // namespace pipec::rt
