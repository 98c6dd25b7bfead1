#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pipec::rt::json {

/// Where a place in a JSON text lies among its strings and brackets: enough to cut an array between elements.
struct Nesting {
  std::int64_t depth = 0;
  bool in_string = false;
  bool after_backslash = false;

  /// Moves past the text, 64 bytes at a time.
  void pass(std::string_view text);

  /// Moves past the first `[`, `,` or `]` of the outermost array and gives its offset, or else past all the
  /// text and gives npos.
  std::size_t pass_separator(std::string_view text);
};

}  // namespace pipec::rt::json
