#pragma once

#include <span>
#include <string_view>

#include "compiler/syntax/tokens.h"

namespace pipec::syntax {

/// Reports that `tokens[found]` stands where `expected` should, with a hint if that looks like a habit from
/// another language.
void report_unexpected(std::span<const Token> tokens, std::size_t found, std::string_view expected,
                       Diagnostics& diagnostics);

}  // namespace pipec::syntax
