// What a command of `pipec` is made of. To add one, write its file and add a row to the table in main.cpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace pipec {

inline constexpr int kJobFailed = 1;
/// The status when the program or the command line is wrong.
inline constexpr int kUsageError = 2;

/// Ends a command with status 2.
struct RejectedProgram {
  std::string errors;  // Rendered for standard error.
};

/// The arguments of one command. It keeps CLI11, which is slow to compile, in one file.
class CommandLine {
 public:
  explicit CommandLine(CLI::App& app) : app_(app) {}

  void positional(const std::string& name, std::string& value, const std::string& help);
  /// Any number of them, at the end.
  void positionals(const std::string& name, std::vector<std::string>& values, const std::string& help);
  /// A required positional, or an option if `name` starts with a dash.
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  /// `names` is like "-o,--output", and `value_name` like "FILE".
  void option(const std::string& names, const std::string& value_name, std::string& value,
              const std::string& help);
  /// `take` throws std::invalid_argument to refuse a value. With no `value_name`, this is a flag, and its
  /// value is "true".
  void option(const std::string& names, const std::string& value_name,
              const std::function<void(const std::string&)>& take, const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  /// The first positional and all that follows it, untouched.
  void rest(const std::string& usage, std::vector<std::string>& values);

 private:
  CLI::App& app_;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(CommandLine& line) = 0;
  /// Runs on a large stack and gives the exit status. An exception is printed as an error:
  /// std::invalid_argument with status 2, any other with status 1.
  virtual int run() = 0;
};

/// Gives the status of `work`, or prints what it throws as `Command::run` says.
int reporting_errors(const std::function<int()>& work);

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

/// Runs the command that the arguments name, and gives the exit status.
int run_command_line(const std::vector<CommandEntry>& commands, std::string (*version)(), int argc,
                     char** argv);

}  // namespace pipec
