// The commands of `pipec`, each defined in the file of its name.
#pragma once

#include <memory>

#include "compiler/cli/command.h"

namespace pipec {

std::unique_ptr<Command> make_build_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_emit_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_fmt_command();
std::unique_ptr<Command> make_lsp_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_schema_command();
std::unique_ptr<Command> make_shell_command();
std::unique_ptr<Command> make_test_command();

}  // namespace pipec
