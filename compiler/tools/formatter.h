#pragma once

#include <expected>
#include <string>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace pipec {

/// The file with even indentation and spacing. Its tokens, comments and line breaks stay as they are, but for
/// runs of empty lines. A file with syntax errors is refused.
std::expected<std::string, std::vector<Diagnostic>> format_source(const SourceFile& file);

}  // namespace pipec
