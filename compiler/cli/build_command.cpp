#include <filesystem>
#include <stdexcept>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_flags.h"
#include "compiler/cli/linker.h"

namespace pipec {
namespace {

class BuildCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.positional("job", path_, "The .pipe file");
    line.option("-o,--output", "FILE", output_,
                "The executable; by default, the name of the job without .pipe");
    line.option("--cpu", "NAME", cpu_,
                "The CPU to build for, such as x86-64-v3 or znver4; by default, this one");
    declare_no_optimize(line, options_);
  }

  int run() override {
    namespace fs = std::filesystem;
    if (output_.empty()) output_ = fs::path(path_).stem();
    const typed::Program program = checked_program(path_);
    if (fs::is_directory(output_)) throw std::invalid_argument(output_ + " is a folder; name a file with -o");
    if (output_.ends_with(".pipe") || (fs::exists(output_) && fs::equivalent(output_, path_))) {
      throw std::invalid_argument(output_ + " is the name of a source file; choose another with -o");
    }
    link_job(compile_for_cpu(program, cpu_, options_), output_);
    return 0;
  }

 private:
  std::string path_;
  std::string output_;
  std::string cpu_ = "native";
  CompileOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_build_command() {
  return std::make_unique<BuildCommand>();
}

}  // namespace pipec
