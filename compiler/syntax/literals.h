// The meaning of tokens whose spelling is not their value.
#pragma once

#include <string>

#include "compiler/syntax/tokens.h"

namespace pipec::syntax {

/// Without its backquotes.
std::string_view name_value(const Token& name);

std::string_view raw_string_value(const Token& string);

/// Appends the value of a string's text or escape. Reports an escape that has none.
void append_string_text(const Token& text, std::string& value, Diagnostics& diagnostics);

/// The `///` lines directly above the line of `declaration`, without their slashes.
std::string doc_above(Span declaration);

}  // namespace pipec::syntax
