// Laying all that a value points to in one block, and moving that block.
#include <cstring>

#include "runtime/values/references.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

std::size_t whole_words(std::size_t bytes) {
  return (bytes + sizeof(Word) - 1) & ~(sizeof(Word) - 1);
}

/// All ones for a long String. Long and short ones are often mixed at random, which no branch would predict.
Word mask_if_long(const String& text) {
  return static_cast<Word>(static_cast<std::int64_t>(text.size_and_flags << 1) >> 63);
}

/// The bytes that a Reference which is no String points to: whole words, and zero if it needs no memory.
std::size_t bytes_behind(const Type* type, const List& reference) {
  if (type->kind == Kind::kList) return reference.length() * type->parts[0]->words * sizeof(Word);
  return type->kind == Kind::kRdd ? 0 : map_bytes(reference);
}

struct Measurer {
  void text(const String& text) {
    size += whole_words(text.size_and_flags & (String::kLongBit - 1)) & mask_if_long(text);
  }
  void other(const Type* type, const List& reference) { size += size_behind(type, reference); }

  static std::size_t size_behind(const Type* type, const List& reference) {
    Measurer held = {bytes_behind(type, reference)};
    for_each_held(type, reference, held);
    return held.size;
  }

  std::size_t size;
};

struct Flattener {
  void text(String& text) {
    if (text.is_inline()) return;
    const std::size_t size = text.size();
    // The last word is cleared first, so that no stale bytes reach a file or another rank.
    std::memset(heap + whole_words(size) - sizeof(Word), 0, sizeof(Word));
    text = {{std::memcpy(heap, text.data, size), size | String::kLongBit}};
    heap += whole_words(size);
  }

  void other(const Type* type, List& reference) { heap = flatten_behind(type, reference, heap); }

  static std::byte* flatten_behind(const Type* type, List& reference, std::byte* heap) {
    const std::size_t bytes = bytes_behind(type, reference);
    reference.size_and_flags &= ~kOwnedBit;
    if (bytes == 0) {
      if (type->kind != Kind::kRdd) reference.data = nullptr;
      return heap;
    }
    reference.data = std::memcpy(heap, reference.data, bytes);
    Flattener held = {heap + bytes};
    for_each_held(type, reference, held);
    return held.heap;
  }

  std::byte* heap;
};

struct Relocator {
  static void* moved(void* data, Word distance) {
    return reinterpret_cast<void*>(reinterpret_cast<Word>(data) + distance);
  }

  void text(String& text) const { text.data = moved(text.data, distance & mask_if_long(text)); }

  void other(const Type* type, List& reference) const {
    if (reference.data == nullptr) return;
    reference.data = moved(reference.data, distance);
    for_each_held(type, reference, Relocator{distance});
  }

  Word distance;
};

}  // namespace

std::size_t flat_size(const Type* type, const Word* value) {
  Measurer measurer = {0};
  for_each_reference(type, value, 1, measurer);
  return measurer.size;
}

std::byte* flatten(const Type* type, Word* value, std::byte* heap) {
  Flattener flattener = {heap};
  for_each_reference(type, value, 1, flattener);
  return flattener.heap;
}

void relocate(const Type* type, Word* values, std::size_t count, std::ptrdiff_t distance) {
  for_each_reference(type, values, count, Relocator{static_cast<Word>(distance)});
}

}  // namespace pipec::rt
