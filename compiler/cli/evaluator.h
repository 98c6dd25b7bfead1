#pragma once

#include <deque>
#include <string>

#include "compiler/check/session.h"
#include "compiler/jit/compile.h"
#include "runtime/job/job.h"

namespace pipec {

/// Checks, compiles and runs entries, each of which sees the names of those that ran well before it.
class Evaluator {
 public:
  Evaluator(rt::Session& session, const CompileOptions& options) : session_(session), compiler_(options) {}

  SessionChecker& checker() { return checker_; }

  /// Runs the entry that was checked last. Prints any errors, and gives the status that a job would have.
  int run(SessionChecker::Entry entry);

 private:
  rt::Session& session_;
  SessionChecker checker_;
  std::deque<typed::Program> programs_;  // The compiler refers to them.
  EntryCompiler compiler_;
};

}  // namespace pipec
