#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipec {

/// "did you mean `total`?" for the candidate that `written` most likely misspells; empty if none is near.
std::string did_you_mean(std::string_view written, const std::vector<std::string_view>& candidates);

/// "`a`, `b` and `c`", with `conjunction` before the last.
std::string quoted_list(const std::vector<std::string_view>& items, std::string_view conjunction = "and");

/// "1 argument", "2 arguments".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace pipec
