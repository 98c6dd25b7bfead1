#include <fmt/format.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_flags.h"

namespace pipec {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.positional("job", path_, "The .pipe file");
    line.choice("--format", format_, {"text", "dot"}, "Text, or a drawing for Graphviz");
    declare_no_optimize(line, options_);
  }

  int run() override {
    const ExplainFormat format = format_ == "dot" ? ExplainFormat::kDot : ExplainFormat::kText;
    fmt::print("{}", explain_program(checked_program(path_), format, options_));
    return 0;
  }

 private:
  std::string path_;
  std::string format_ = "text";
  CompileOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() {
  return std::make_unique<ExplainCommand>();
}

}  // namespace pipec
