#include "compiler/cli/commands.h"
#include "compiler/tools/language_server.h"

namespace pipec {
namespace {

class LspCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.flag("--stdio", uses_stdio_, "Accepted because editors pass it; there is no other transport");
  }

  int run() override { return serve_language(); }

 private:
  bool uses_stdio_ = true;
};

}  // namespace

std::unique_ptr<Command> make_lsp_command() {
  return std::make_unique<LspCommand>();
}

}  // namespace pipec
