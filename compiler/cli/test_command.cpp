#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/cli/commands.h"
#include "compiler/cli/evaluator.h"
#include "compiler/cli/job_flags.h"
#include "compiler/cli/source_files.h"
#include "runtime/schedule/interrupt.h"

namespace pipec {
namespace {

std::string statement_that_runs(const typed::Function& test) {
  const std::string call = fmt::format("{}()", text_of(test.span));  // With any backquotes.
  const bool gives_verdict = test.result->kind == typed::TypeKind::kBool;
  return gives_verdict ? fmt::format(R"(if !{} {{ fail("the test gave false") }})", call) : call;
}

class TestCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.positionals("paths", paths_, "Files, or folders of them; by default, the current folder");
    line.option("--filter", "TEXT", filter_, "Run only the tests whose names hold this");
    flags_.declare(line);
  }

  int run() override {
    flags_.read_environment();
    flags_.job.name = "the test file";
    rt::Session session(flags_.job);
    for (const std::string& path : pipe_files_under(paths_)) {
      if (status_ != rt::kInterruptedStatus) run_file(session, path);
    }
    if (passed_ + failed_ == 0) throw std::invalid_argument("found no `fn` whose name starts with `test`");
    fmt::print("{} passed, {} failed\n", passed_, failed_);
    return status_;
  }

 private:
  void run_file(rt::Session& session, const std::string& path) {
    Evaluator evaluator(session, flags_.compile);
    SessionChecker::Entry file = evaluator.checker().check(path, read_source_file(path), false);
    std::vector<const typed::Function*> tests;
    if (file.program) {
      std::ranges::copy_if(file.program->functions, std::back_inserter(tests), [this](const auto* function) {
        return function->name.starts_with("test") && function->name.contains(filter_);
      });
      if (tests.empty()) return;  // A job or a library, which must not run.
    }
    if (const int status = evaluator.run(std::move(file)); status != 0) return record(path, status);

    for (const typed::Function* test : tests) {
      if (status_ == rt::kInterruptedStatus) return;
      record(fmt::format("{}: {}", path, test->name),
             evaluator.run(evaluator.checker().check("<test>", statement_that_runs(*test), false)));
    }
  }

  void record(const std::string& name, int status) {
    fmt::print("{} {}\n", status == 0 ? "ok    " : "FAILED", name);
    std::fflush(stdout);
    ++(status == 0 ? passed_ : failed_);
    status_ = std::max(status_, status);
  }

  std::vector<std::string> paths_;
  std::string filter_;
  JobFlags flags_;
  int passed_ = 0;
  int failed_ = 0;
  int status_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_test_command() {
  return std::make_unique<TestCommand>();
}

}  // namespace pipec
