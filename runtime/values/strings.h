// Making and comparing Strings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/values/allocation.h"
#include "runtime/values/hashing.h"
#include "runtime/values/short_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

/// Inline, or an owned copy.
String make_string(std::string_view text);

/// Makes `text` a String of `size` bytes, and gives the place where the caller must write exactly those.
char* allocate_string(String& text, std::size_t size);

/// As `joined`, for a result that is not inline.
String joined_long(String text, String more);

/// Takes `text` over, and appends in place unless it is shared or borrowed. `more` may be `text` itself.
inline String joined(const String& text, const String& more) {
  const std::size_t size =
      (text.size_and_flags >> 56) + (more.size_and_flags >> 56);  // Large if one is long.
  if (size > String::kInlineCapacity) return joined_long(text, more);
  return inline_string(inline_bytes(text) | inline_bytes(more) << (8 * (text.size_and_flags >> 56)), size);
}

inline void append(String& text, const String& more) {
  text = joined(text, more);
}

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
  // Testing both lets a comparison with a short literal, on either side, fold to one of two words.
  if (left.is_inline() || right.is_inline()) return left.data == right.data;
  return left.data == right.data || __builtin_memcmp(left.data, right.data, left.size()) == 0;
}

/// The first 8 bytes as a number that orders as they do. An inline String is padded with zeros.
inline Word leading_bytes(const String& text) {
  return __builtin_bswap64(text.is_inline() ? reinterpret_cast<Word>(text.data) : load_word(text.data));
}

/// -1, 0 or 1.
template <typename T>
int compare_numbers(T left, T right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

/// As `compare`, with no quick path. The Strings go by value, so that callers can keep theirs in registers.
[[gnu::pure]] int compare_bytes(String left, String right);

/// -1, 0 or 1.
inline int compare(const String& left, const String& right) {
  if (leading_bytes(left) != leading_bytes(right)) return leading_bytes(left) < leading_bytes(right) ? -1 : 1;
  if (!left.is_inline() || !right.is_inline()) return compare_bytes(left, right);
  // The size comes last, after the zeros.
  return compare_numbers(__builtin_bswap64(left.size_and_flags), __builtin_bswap64(right.size_and_flags));
}

}  // namespace pipec::rt
