#pragma once

#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec::check {

struct Coverage {
  enum class Verdict : std::uint8_t { kComplete, kIncomplete, kTooComplex };
  Verdict verdict;
  std::string missing;  // A value that no pattern matches, written as a pattern.
};

/// Whether well-typed patterns of one type match every value between them.
Coverage find_coverage(const std::vector<const typed::Pattern*>& patterns);

}  // namespace pipec::check
