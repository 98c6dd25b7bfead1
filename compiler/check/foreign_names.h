// What to write for names that Spark and other languages have. Each gives an empty text for any other name.
#pragma once

#include <span>
#include <string_view>

namespace pipec::check {

std::string_view hint_for_foreign_value(std::string_view name);
std::string_view hint_for_foreign_function(std::string_view name);
std::string_view hint_for_foreign_type(std::string_view name);
/// For the name of an argument, where the function has these parameters.
std::string_view hint_for_foreign_label(std::string_view name, std::span<const std::string_view> parameters);

}  // namespace pipec::check
