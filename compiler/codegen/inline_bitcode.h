#pragma once

#include <string_view>

namespace pipec::codegen {

/// runtime/values/inline.cpp, as LLVM bitcode.
std::string_view inline_bitcode();

}  // namespace pipec::codegen
