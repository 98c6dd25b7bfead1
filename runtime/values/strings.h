// Making and comparing Strings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/values/allocation.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

/// Inline, or an owned copy.
String make_string(std::string_view text);

/// Makes `text` a String of `size` bytes, and gives the place where the caller must write exactly those.
char* allocate_string(String& text, std::size_t size);

/// Appends in place, unless `text` is shared or borrowed. `more` may be `text` itself.
void append(String& text, const String& more);

/// Whether no byte has its top bit set.
inline bool is_ascii(const String& text) {
  if (!text.is_inline()) return ascii_prefix(text.view()) == text.size();
  return ((reinterpret_cast<Word>(text.data) | text.size_and_flags) & 0x8080808080808080) == 0;
}

/// The same String, retained.
inline String share(const String& text) {
  if (text.is_owned()) ++text.header().references;
  return text;
}

inline const String& as_string(const Word* value) {
  return *reinterpret_cast<const String*>(value);
}

inline bool equal(const String& left, const String& right) {
  // A long String may be owned on one side and borrowed on the other.
  if (((left.size_and_flags ^ right.size_and_flags) & ~kOwnedBit) != 0) return false;
  return left.data == right.data ||
         (!left.is_inline() && __builtin_memcmp(left.data, right.data, left.size()) == 0);
}

/// -1, 0 or 1.
inline int compare(const String& left, const String& right) {
  const auto order = [](auto a, auto b) { return static_cast<int>(a > b) - static_cast<int>(a < b); };
  if (left.is_inline() && right.is_inline()) {
    // Padding is zero and the size comes last, so byte order is the order of the two words, big-endian.
    const auto big_endian = [](const String& text) {
      return static_cast<unsigned __int128>(__builtin_bswap64(reinterpret_cast<Word>(text.data))) << 64 |
             __builtin_bswap64(text.size_and_flags);
    };
    return order(big_endian(left), big_endian(right));
  }
  const std::size_t common = left.size() < right.size() ? left.size() : right.size();
  const int bytes_order = __builtin_memcmp(left.bytes(), right.bytes(), common);
  return bytes_order != 0 ? order(bytes_order, 0) : order(left.size(), right.size());
}

}  // namespace pipec::rt
