#include <fmt/format.h>

#include "compiler/cli/commands.h"
#include "compiler/tools/schema_source.h"

namespace pipec {
namespace {

class SchemaCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.positional("file", path_, "A CSV, JSON or Parquet file, or a folder of them");
  }

  int run() override {
    fmt::print("{}", schema_source(path_));
    return 0;
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_schema_command() {
  return std::make_unique<SchemaCommand>();
}

}  // namespace pipec
