#include <string>

#include "compiler/cli/commands.h"
#include "compiler/jit/compile.h"

namespace {

std::string version() {
  return "pipec " PIPE_VERSION "\nLLVM " + pipec::llvm_version() + "\n" PIPE_MPI_VERSION;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace pipec;
  return run_command_line(
      {
          {"run", "Compile a job and run it", make_run_command},
          {"build", "Write a job as a native executable", make_build_command},
          {"check", "Report a job's errors without running it", make_check_command},
          {"explain", "Show a job's stages, what is fused and what is shuffled", make_explain_command},
          {"emit", "Print what one phase of the compiler makes of a job", make_emit_command},
          {"schema", "Print the record that fits a CSV, JSON or Parquet file", make_schema_command},
          {"test", "Run each fn whose name starts with test", make_test_command},
          {"shell", "Run statements as you type them", make_shell_command},
          {"fmt", "Format source files in place", make_fmt_command},
          {"lsp", "Serve an editor through the Language Server Protocol", make_lsp_command},
      },
      version, argc, argv);
}
