// What an editor asks of the checker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec {

struct Symbol {
  enum class Kind : std::uint8_t { kVariable, kField, kFunction, kRecord };

  Kind kind;
  std::string name;
  std::string declaration;  // `let total: Int`, `fn area(r: Float): Float`.
  std::string doc;
  Span definition;  // Has no file for what is built in.
};

namespace check {

/// A name that stands for the cursor: the checker offers what could be written in its place.
constexpr std::string_view kCursorName = "__cursor__";

struct Symbols {
  struct Mention {
    Span span;
    Symbol symbol;
    const typed::Type* type = nullptr;  // Ends the declaration, once inference is over.

    [[nodiscard]] Symbol finished() const;
  };
  std::vector<Mention> mentions;
  std::vector<Mention> completions;
};

}  // namespace check
}  // namespace pipec
