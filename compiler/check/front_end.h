#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec {

struct CheckedJob {
  std::optional<typed::Program> program;   // Absent if there are errors.
  std::string errors;                      // Rendered for standard error.
  std::vector<const SourceFile*> sources;  // The job's file and its imports, kept alive by the program.
};

/// Reads, parses and checks a job with its imports and the parts of the library that it uses.
CheckedJob check_job(const std::string& path);

}  // namespace pipec
