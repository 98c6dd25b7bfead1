#include "runtime/io/json/escapes.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>

#include "runtime/values/byte_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt::json {
namespace {

constexpr std::string_view kLetters = "\"\\bfnrt/";
constexpr std::string_view kMeanings = "\"\\\b\f\n\r\t/";

constexpr int kHighSurrogates = 0xD800;
constexpr int kLowSurrogates = 0xDC00;
constexpr int kReplacement = 0xFFFD;

bool is_within(int unit, int surrogates) {
  return unit >= surrogates && unit < surrogates + 0x400;
}

/// The value of a leading `\uXXXX`, or -1.
int leading_unit(std::string_view text) {
  if (text.size() < kLongestEscape || !text.starts_with("\\u")) return -1;
  std::uint16_t unit = 0;
  const char* end = text.data() + kLongestEscape;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : -1;
}

char* unescape_unicode(std::string_view& text, char* out) {
  int code = leading_unit(text);
  if (code < 0) return nullptr;
  text.remove_prefix(kLongestEscape);
  if (is_within(code, kHighSurrogates)) {
    const int low = leading_unit(text);
    if (is_within(low, kLowSurrogates)) {
      text.remove_prefix(kLongestEscape);
      code = 0x10000 + ((code - kHighSurrogates) << 10) + (low - kLowSurrogates);
    } else {
      code = kReplacement;
    }
  } else if (is_within(code, kLowSurrogates)) {
    const int byte = code - kLowSurrogates;
    if (byte >= 0x80 && byte <= 0xFF) {
      *out = static_cast<char>(byte);
      return out + 1;
    }
    code = kReplacement;
  }
  std::string encoded;
  append_utf8(encoded, code);
  return std::ranges::copy(encoded, out).out;
}

char* write_unit(int unit, char* out) {
  *out++ = '\\';
  *out++ = 'u';
  for (int shift = 12; shift >= 0; shift -= 4) *out++ = "0123456789abcdef"[(unit >> shift) & 15];
  return out;
}

/// Writes the first character of `text` and drops it.
char* escape_character(std::string_view& text, char* out) {
  const auto byte = static_cast<unsigned char>(text.front());
  std::size_t size = 1;
  if (byte >= 0x80) {
    const Character character = first_character(text);
    size = character.size;
    out = character.code_point == Character::kInvalid ? write_unit(kLowSurrogates + byte, out)
                                                      : std::copy_n(text.data(), size, out);
  } else if (const std::size_t index = kMeanings.find(text.front()); index != std::string_view::npos) {
    *out++ = '\\';
    *out++ = kLetters[index];
  } else {
    out = write_unit(byte, out);
  }
  text.remove_prefix(size);
  return out;
}

}  // namespace

char* unescape(std::string_view quoted, char* out) {
  while (out != nullptr) {
    const std::size_t plain = std::min(quoted.find('\\'), quoted.size());
    out = std::copy_n(quoted.data(), plain, out);
    quoted.remove_prefix(plain);
    if (quoted.empty()) break;
    // A backslash is never last, since it would have escaped the closing quote.
    if (const std::size_t index = kLetters.find(quoted[1]); index != std::string_view::npos) {
      *out++ = kMeanings[index];
      quoted.remove_prefix(2);
    } else {
      out = unescape_unicode(quoted, out);
    }
  }
  return out;
}

bool has_valid_escapes(std::string_view quoted) {
  if (!quoted.contains('\\')) return true;
  std::string scratch(quoted.size(), '\0');
  return unescape(quoted, scratch.data()) != nullptr;
}

char* escape(std::string_view text, char* out) {
  while (!text.empty()) {
    const char* bytes = text.data();
    const Word special = ~range_mask<kEscapeStride>(bytes, ' ', 0x7f) | byte_mask<kEscapeStride>(bytes, '"') |
                         byte_mask<kEscapeStride>(bytes, '\\');
    const std::size_t plain = std::min<std::size_t>(std::countr_zero(special), text.size());
    std::memcpy(out, bytes, kEscapeStride);
    out += plain;
    text.remove_prefix(plain);
    if (plain < kEscapeStride && !text.empty()) out = escape_character(text, out);
  }
  return out;
}

}  // namespace pipec::rt::json
