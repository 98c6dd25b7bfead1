// UTF-8 as Strings have it: a byte that is not part of a valid sequence counts as one character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pipec::rt {

struct Character {
  static constexpr char32_t kInvalid = 0xffffffff;

  char32_t code_point;  // kInvalid for a stray byte.
  std::size_t size;
};

/// The first character of text that is not empty.
Character first_character(std::string_view text);
/// The start of the character that byte `at` is a part of.
std::size_t character_start(std::string_view text, std::size_t at);
void append_utf8(std::string& text, char32_t code_point);

/// The number of bytes before the first that is not ASCII.
std::size_t ascii_prefix(std::string_view text);
/// The number of bytes before the first that is not valid UTF-8.
std::size_t valid_utf8_prefix(std::string_view text);
std::size_t count_characters(std::string_view text);

/// A place between two characters, counted both ways.
struct TextPlace {
  std::size_t bytes;
  std::size_t characters;
};

/// The place after the first `count` characters, or the end if there are fewer. It reads up to kReadPadding
/// bytes past the text.
TextPlace skip_characters(std::string_view padded_text, std::size_t count);

inline bool is_continuation_byte(char byte) {
  return (byte & 0xc0) == 0x80;
}

inline bool is_ascii_space(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

inline std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

/// For a message: in double quotes, with control and stray bytes escaped, and cut short if it is long.
std::string quote_for_message(std::string_view text);

}  // namespace pipec::rt
