#include <fmt/format.h>
#include <fmt/os.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "compiler/cli/commands.h"
#include "compiler/cli/source_files.h"
#include "compiler/tools/formatter.h"

namespace pipec {
namespace {

namespace fs = std::filesystem;

/// The status of `--check` when a file would change.
constexpr int kNotFormatted = 1;

/// Gives the text the line ends of the file that it came from.
std::string with_line_ends_of(std::string_view original, std::string_view text) {
  const std::string_view line_end = original.contains("\r\n") ? "\r\n" : "\n";
  std::string result;
  for (const char& letter : text) result += letter == '\n' ? line_end : std::string_view(&letter, 1);
  return result;
}

/// By a rename, so that a full disk or a kill cannot leave half of a source file.
void replace_file(const std::string& path, std::string_view bytes) {
  const fs::path target = fs::canonical(path);
  const fs::path draft = target.parent_path() / fmt::format(".{}.{}", target.filename().string(), getpid());
  try {
    fmt::ostream output = fmt::output_file(draft.string(), fmt::file::WRONLY | fmt::file::CREATE | O_EXCL);
    fs::permissions(draft, fs::status(target).permissions());  // First, as the text may be private.
    output.print("{}", bytes);
    output.close();
    fs::rename(draft, target);
  } catch (const std::system_error& failure) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, failure.code().message()));
  }
}

class FmtCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    line.flag("--check", only_checks_,
              "Change nothing; name the files that would change, and fail if there are any");
    line.positionals("paths", paths_, "Files and folders; by default, the current folder");
  }

  int run() override {
    int status = 0;
    for (const std::string& path : pipe_files_under(paths_))
      status = std::max(status, reporting_errors([&] { return format_file(path); }));
    return status;
  }

 private:
  [[nodiscard]] int format_file(const std::string& path) const {
    const std::string bytes = read_source_file(path);
    const SourceFile file = make_source(path, bytes);
    const auto formatted = format_source(file);
    if (!formatted) throw RejectedProgram{render_for_terminal(formatted.error())};
    if (*formatted == file.text) return 0;
    if (only_checks_) {
      fmt::print("{} is not formatted\n", path);
      return kNotFormatted;
    }
    replace_file(path, with_line_ends_of(bytes, *formatted));
    return 0;
  }

  bool only_checks_ = false;
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> make_fmt_command() {
  return std::make_unique<FmtCommand>();
}

}  // namespace pipec
