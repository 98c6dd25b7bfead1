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

/// Into a long String, whose padding takes the excess. A copy of fixed size needs no call.
[[gnu::always_inline]] inline void copy_with_padding(char* to, const String& text) {
  if (text.is_inline()) {
    std::memcpy(to, &text.data, sizeof text.data);
    std::memcpy(to + sizeof text.data, &text.size_and_flags, sizeof text.size_and_flags);
  } else if (text.size() <= kReadPadding) {
    std::memmove(to, text.data, kReadPadding);
  } else {
    std::memcpy(to, text.data, text.size());
  }
}

[[gnu::noinline]] String joined_in_new_block(String text, String more) {
  // Text that is appended to once is usually appended to again.
  constexpr std::size_t kLeastCapacity = 48;
  const std::size_t size = text.size() + more.size();
  const String grown = allocate_long(size, std::max({size, 2 * text.size(), kLeastCapacity}));
  copy_with_padding(static_cast<char*>(grown.data), text);
  copy_with_padding(static_cast<char*>(grown.data) + text.size(), more);
  release_string(text);
  return grown;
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
  return inline_string(Wide{high} << 64 | low, size);
}

char* allocate_string(String& text, std::size_t size) {
  text = size > String::kInlineCapacity ? allocate_long(size, size) : String{{nullptr, Word{size} << 56}};
  return const_cast<char*>(text.bytes());
}

int compare_bytes(String left, String right) {
  return compare_numbers(left.view().compare(right.view()), 0);
}

String joined_long(String text, String more) {
  if (more.size_and_flags == 0) return text;
  if (!is_unshared(text) || text.size() + more.size() > static_cast<std::size_t>(text.header().capacity)) {
    return joined_in_new_block(text, more);
  }
  // Such a byte may complete a character that has been counted as several.
  if (is_continuation_byte(static_cast<char>(leading_bytes(more) >> 56)) &&
      has_landmarks(text.header().capacity)) {
    landmarks_in_block(text) = {};
  }
  copy_with_padding(static_cast<char*>(text.data) + text.size(), more);
  return {{text.data, text.size_and_flags + more.size()}};
}

}  // namespace pipec::rt
