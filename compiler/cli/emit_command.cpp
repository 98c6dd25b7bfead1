#include <fmt/format.h>

#include "compiler/check/front_end.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/job_flags.h"

namespace pipec {
namespace {

class EmitCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.choice("phase", phase_, {"ast", "types", "lineage", "plan", "llvm"}, "What to print");
    line.positional("job", path_, "The .pipe file");
    declare_no_optimize(line, options_);
  }

  int run() override {
    fmt::print("{}", phase_ == "ast" || phase_ == "types" ? front_phase() : back_phase());
    return 0;
  }

 private:
  std::string front_phase() const {
    const Emitted emitted = phase_ == "ast" ? emit_ast(path_) : emit_types(path_);
    if (!emitted.errors.empty()) throw RejectedProgram{emitted.errors};
    return emitted.text;
  }

  std::string back_phase() const {
    const Phase phase = phase_ == "lineage" ? Phase::kLineage
                        : phase_ == "plan"  ? Phase::kPlan
                                            : Phase::kLlvm;
    return emit_phase(checked_program(path_), phase, options_);
  }

  std::string phase_;
  std::string path_;
  CompileOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_emit_command() {
  return std::make_unique<EmitCommand>();
}

}  // namespace pipec
