// Changes to programs that follow the syntax tree and the library's signatures, since changing bytes seldom
// gets past the checker.
#pragma once

#include <random>
#include <string>

#include "compiler/support/source.h"

namespace pipec::fuzz {

/// One random change to `program`, which may borrow code from `donor`. The result need not be well typed.
std::string mutate_source(const SourceFile& program, const SourceFile& donor, std::minstd_rand& random);

}  // namespace pipec::fuzz
