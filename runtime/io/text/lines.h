// Lines end at LF, CRLF or CR. All text here must be followed by kReadPadding, and must not end within a
// CRLF.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pipec::rt {

inline bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

/// Removes up to `capacity` lines from the front of `text` and gives them, without their ends.
std::size_t cut_lines(std::string_view& text, std::string_view* lines, std::size_t capacity);

/// The same, but it passes over most lines that lack `literal`, which is not empty and holds no line end.
std::size_t cut_lines_containing(std::string_view literal, std::string_view& text, std::string_view* lines,
                                 std::size_t capacity);

std::int64_t count_line_ends(std::string_view text);

}  // namespace pipec::rt
