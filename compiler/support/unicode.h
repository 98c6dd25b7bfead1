#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pipec {

/// A code point, or one byte that is not UTF-8.
struct Character {
  static constexpr int kInvalid = -1;

  int code_point;
  std::size_t size;  // In bytes.

  /// The columns that it takes on a terminal.
  [[nodiscard]] int width() const;
  /// Whether it may stand in a name: a letter, a digit or an accent, of any script.
  [[nodiscard]] bool is_alphanumeric() const;
  /// Whether showing it could garble a terminal.
  [[nodiscard]] bool is_unprintable() const;
};

/// The character at the start of a text that is not empty.
Character first_character(std::string_view text);

/// Whether the lexer would take the byte as part of a name.
bool is_name_byte(unsigned char byte);

/// False, with nothing appended, if Unicode has no such code point.
bool append_utf8(int code_point, std::string& text);

}  // namespace pipec
