// Checks a series of entries, each of which sees the bindings, functions and records of those before it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec {

class Workspace;

class SessionChecker {
 public:
  struct Entry {
    std::optional<typed::Program> program;  // Of just this entry's statements. Absent if there are errors.
    std::string errors;                     // Rendered for standard error.
  };

  SessionChecker();

  /// Imports are relative to `path`. With `echo`, a last expression that is not Unit is bound to a name such
  /// as `res3`, and the program ends by printing `name: Type = value` for each binding.
  Entry check(std::string path, std::string_view text, bool echo);
  /// Lets later entries see the one that was checked last, which had no errors. Otherwise it is forgotten.
  void keep();

  /// The whole names that can replace the one being typed, after a `.` too.
  std::vector<std::string> complete(std::string_view text_before_cursor);

 private:
  std::shared_ptr<Workspace> workspace_;
  int results_ = 0;
  bool latest_has_result_ = false;
};

}  // namespace pipec
