#include "compiler/cli/commands.h"
#include "compiler/cli/job_flags.h"

namespace pipec {
namespace {

class CheckCommand : public Command {
 public:
  void declare(CommandLine& line) override { line.positional("job", path_, "The .pipe file"); }

  int run() override {
    // Lowering finds the faults that show only once generic code is made concrete.
    emit_phase(checked_program(path_), Phase::kLineage, {});
    return 0;
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace pipec
