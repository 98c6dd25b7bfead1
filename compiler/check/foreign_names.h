// What to write for names that Spark and other languages have. Each gives an empty text for any other name.
#pragma once

#include <string_view>

namespace pipec::check {

std::string_view hint_for_foreign_value(std::string_view name);
std::string_view hint_for_foreign_function(std::string_view name);
std::string_view hint_for_foreign_type(std::string_view name);

}  // namespace pipec::check
