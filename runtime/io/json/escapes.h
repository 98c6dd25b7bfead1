// The escapes of JSON strings. A byte that is not UTF-8 is written as the lone surrogate U+DC00 plus the
// byte, as Python's `surrogateescape` does, so that every String reads back the same.
#pragma once

#include <cstddef>
#include <string_view>

namespace pipec::rt::json {

/// Writes what `quoted` stands for, which is never longer. Gives the end, or null for an invalid escape.
char* unescape(std::string_view quoted, char* out);

bool has_valid_escapes(std::string_view quoted);

/// `escape` writes at most this many bytes for one.
inline constexpr std::size_t kLongestEscape = 6;
/// It may read this far past the end of the text, and write this far past the end of its result.
inline constexpr std::size_t kEscapeStride = 16;

/// Writes `text` as it stands between quotes, and gives the end.
char* escape(std::string_view text, char* out);

}  // namespace pipec::rt::json
