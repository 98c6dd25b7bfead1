#include "compiler/cli/evaluator.h"

#include <fmt/format.h>

#include "compiler/cli/command.h"

namespace pipec {

int Evaluator::run(SessionChecker::Entry entry) {
  if (!entry.program) {
    fmt::print(stderr, "{}", entry.errors);
    return kUsageError;
  }
  try {
    const int status = session_.run(compiler_.compile(programs_.emplace_back(std::move(*entry.program))));
    if (status == 0) checker_.keep();
    return status;
  } catch (const CompileError& error) {
    fmt::print(stderr, "{}", error.what());
    return kUsageError;
  }
}

}  // namespace pipec
