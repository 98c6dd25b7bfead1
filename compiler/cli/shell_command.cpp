#include <fmt/format.h>
#include <unistd.h>

#include <optional>
#include <utility>

#include "compiler/cli/commands.h"
#include "compiler/cli/evaluator.h"
#include "compiler/cli/job_flags.h"
#include "compiler/cli/line_reader.h"
#include "compiler/cli/source_files.h"
#include "compiler/syntax/entry.h"
#include "runtime/values/utf8.h"

namespace pipec {
namespace {

constexpr std::string_view kHelp =
    R"(Type any statement of Pipe. Bindings, functions and cached RDDs last until you leave.
An entry goes on while a bracket is open or its line ends in an operator or a dot.

  Tab          complete a name
  Ctrl-R       search the history
  Ctrl-C       drop the entry being typed, or stop the one that is running
  :load FILE   run a file, and keep its names
  :quit        leave, as Ctrl-D does
)";

class Shell {
 public:
  explicit Shell(const JobFlags& flags) : session_(flags.job), evaluator_(session_, flags.compile) {}

  /// Gives the status of the last entry that failed, unless a person was there to see it.
  int run() {
    const bool interactive = isatty(STDIN_FILENO) != 0;
    if (interactive) fmt::print(stderr, "Pipe's shell. Type :help for help, and Ctrl-D to leave.\n");
    reader_ = interactive
                  ? make_terminal_reader([this](auto text) { return evaluator_.checker().complete(text); })
                  : make_stream_reader();
    int status = 0;
    while (const std::optional<std::string> entry = read_entry()) {
      const std::string_view text = rt::trim_spaces(*entry);
      if (text == ":quit" || text == ":q") break;
      if (text.empty()) continue;
      const int outcome = text.starts_with(':') ? obey(text) : evaluate("<shell>", *entry, true);
      if (outcome != 0 && !interactive) status = outcome;
    }
    return status;
  }

 private:
  std::optional<std::string> read_entry() {
    syntax::Entry entry;
    while (true) {
      const std::string& text = entry.text();
      const bool is_whole = !text.empty() && !entry.is_unfinished();
      if (text.starts_with(':') || (is_whole && !reader_->has_more())) return text;

      Line line = ahead_ ? *std::exchange(ahead_, std::nullopt) : reader_->read(text);
      if (line.kind == Line::Kind::kCancelled) return "";
      if (line.kind == Line::Kind::kEnd && text.empty()) return std::nullopt;
      if (line.kind == Line::Kind::kEnd || (is_whole && !syntax::continues_statement(line.text))) {
        ahead_ = std::move(line);
        return text;
      }
      entry.add(line.text);
    }
  }

  int evaluate(const std::string& path, const std::string& text, bool echo) {
    return evaluator_.run(evaluator_.checker().check(path, text, echo));
  }

  int obey(std::string_view command) {
    if (command == ":help") {
      fmt::print(stderr, "{}", kHelp);
      return 0;
    }
    if (!command.starts_with(":load ")) {
      fmt::print(stderr, "error: there is no command `{}`\nhint: see :help\n", command);
      return kUsageError;
    }
    const std::string path(rt::trim_spaces(command.substr(command.find(' '))));
    return reporting_errors([&] { return evaluate(path, read_source_file(path), false); });
  }

  rt::Session session_;
  Evaluator evaluator_;
  std::unique_ptr<LineReader> reader_;
  std::optional<Line> ahead_;  // Read only to see whether it continues an entry.
};

class ShellCommand : public Command {
 public:
  void declare(CommandLine& line) override { flags_.declare(line); }

  int run() override {
    flags_.read_environment();
    flags_.job.name = "the shell";
    return Shell(flags_).run();
  }

 private:
  JobFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_shell_command() {
  return std::make_unique<ShellCommand>();
}

}  // namespace pipec
