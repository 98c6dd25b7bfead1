#pragma once

#include <string>

namespace pipec {

/// docs/library.md: every public declaration of stdlib/ with its `///` comment.
std::string library_reference();

}  // namespace pipec
