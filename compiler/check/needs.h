// What types must allow: being a number, a key, ordered, flat, or free of RDDs. These are checked last, when
// every type is known and each plain type parameter has picked up the needs of its function's body.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/check/types.h"
#include "compiler/support/diagnostic.h"

namespace pipec::check {

struct Requirement {
  const Type* type;
  std::uint8_t needs = 0;
  const Generic* generic = nullptr;  // If the type is given for a type parameter, whose needs then apply.
  Span span;
  std::string_view asker;   // The function, operator or type that asks.
  std::uint32_t statement;  // Where the enclosing top-level statement starts.
};

void check_requirements(const std::vector<Requirement>& requirements, Diagnostics& diagnostics);

}  // namespace pipec::check
