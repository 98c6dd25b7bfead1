// Literals as the words that they are at run time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"
#include "compiler/lineage/ir.h"
#include "runtime/abi/value.h"

namespace pipec::ir {

/// The address in a String that is not inline means nothing.
rt::String words_of_literal(const std::string& text);

/// The values side by side, if each is a literal, or a tuple or a record of such.
std::optional<Data> constant_words(const std::vector<typed::Argument>& values);

}  // namespace pipec::ir
