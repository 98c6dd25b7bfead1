#include "compiler/cli/evaluator.h"

#include "compiler/cli/command.h"

namespace pipec {

int Evaluator::run(SessionChecker::Entry entry) {
  return reporting_errors([&] {
    if (!entry.program) throw RejectedProgram{entry.errors};
    const int status = session_.run(compiler_.compile(programs_.emplace_back(std::move(*entry.program))));
    if (status == 0) checker_.keep();
    return status;
  });
}

}  // namespace pipec
