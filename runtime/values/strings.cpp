#include "runtime/values/strings.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "runtime/values/block_cache.h"
#include "runtime/values/hashing.h"
#include "runtime/values/string_blocks.h"

namespace pipec::rt {
namespace {

String allocate_long(std::size_t size, std::size_t capacity) {
  const auto signed_capacity = static_cast<std::int64_t>(capacity);
  const String text = {{reuse_block(string_block_size(checked_size(signed_capacity, 1)), signed_capacity),
                        size | String::kLongBit | kOwnedBit}};
  if (has_landmarks(capacity)) std::construct_at(&landmarks_in_block(text));
  return text;
}

/// Up to 8 bytes, by two loads that may overlap.
Word load_few(const char* bytes, std::size_t size) {
  if (size >= 4) {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::memcpy(&first, bytes, 4);
    std::memcpy(&last, bytes + size - 4, 4);
    return first | Word{last} << (8 * (size - 4));
  }
  const auto placed = [&](std::size_t at) { return Word{static_cast<unsigned char>(bytes[at])} << (8 * at); };
  return size == 0 ? 0 : placed(0) | placed(size / 2) | placed(size - 1);
}

}  // namespace

String make_string(std::string_view text) {
  const std::size_t size = text.size();
  if (size > String::kInlineCapacity) {
    const String copy = allocate_long(size, size);
    std::memcpy(copy.data, text.data(), size);
    return copy;
  }
  const Word low = size > 8 ? load_word(text.data()) : load_few(text.data(), size);
  const Word high = size > 8 ? load_word(&text[size - 8]) >> (8 * (16 - size)) : 0;
  return {{reinterpret_cast<void*>(low), high | Word{size} << 56}};
}

char* allocate_string(String& text, std::size_t size) {
  text = size > String::kInlineCapacity ? allocate_long(size, size) : String{{nullptr, Word{size} << 56}};
  return const_cast<char*>(text.bytes());
}

int compare_bytes(String left, String right) {
  return compare_numbers(left.view().compare(right.view()), 0);
}

void append(String& text, const String& more) {
  const std::size_t old_size = text.size();
  const std::size_t added = more.size();
  if (added == 0) return;
  if (old_size + added <= String::kInlineCapacity) {
    // Word by word: a wider load would wait for the two stores that have just made `more`.
    const auto low = reinterpret_cast<Word>(more.data);
    const Word high = more.size_and_flags << 8 >> 8;
    const std::size_t shift = 8 * (old_size % 8);
    text.data =
        reinterpret_cast<void*>(reinterpret_cast<Word>(text.data) | (old_size < 8 ? low << shift : 0));
    text.size_and_flags +=
        (old_size < 8 ? high << shift | low >> 1 >> (63 - shift) : low << shift) + (Word{added} << 56);
  } else if (is_unshared(text) && old_size + added <= static_cast<std::size_t>(text.header().capacity)) {
    // Such a byte may complete a character that has been counted as several.
    if (is_continuation_byte(more.bytes()[0]) && has_landmarks(text.header().capacity))
      landmarks_in_block(text) = {};
    copy_with_padding(static_cast<char*>(text.data) + old_size, more);
    text.size_and_flags += added;
  } else {
    // Text that is appended to once is usually appended to again.
    constexpr std::size_t kLeastCapacity = 48;
    const String grown = allocate_long(old_size + added,
                                       std::max({old_size + added, old_size + old_size / 2, kLeastCapacity}));
    copy_with_padding(static_cast<char*>(grown.data), text);
    copy_with_padding(static_cast<char*>(grown.data) + old_size, more);
    if (text.is_owned() && --text.header().references == 0) {
      recycle_block(text.data, string_block_size(text.header().capacity));
    }
    text = grown;
  }
}

}  // namespace pipec::rt
