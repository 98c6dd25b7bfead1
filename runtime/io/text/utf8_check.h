#pragma once

#include <string_view>

namespace pipec::rt {

/// For whole blocks of input, at several gigabytes a second in any script.
bool is_valid_utf8(std::string_view text);

}  // namespace pipec::rt
