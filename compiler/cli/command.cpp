#include "compiler/cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <stdexcept>

#include "compiler/lineage/compile_error.h"
#include "runtime/abi/error.h"
#include "runtime/schedule/threads.h"

namespace pipec {
namespace {

int run_and_flush(Command& command) {
  const int status = command.run();
  if (status == 0 && std::fflush(stdout) != 0) throw fmt::system_error(errno, "cannot write standard output");
  return status;
}

std::string describe_misuse(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  if (!chosen.empty()) {
    return fmt::format("error: {}\nhint: see `pipec {} --help`\n", error.what(), chosen[0]->get_name());
  }
  const std::vector<std::string> unknown = app->remaining();
  if (unknown.empty()) return fmt::format("error: {}\nhint: see `pipec --help`\n", error.what());
  return fmt::format(
      "error: there is no command `{}`\nhint: {}\n", unknown[0],
      unknown[0].ends_with(".pipe") ? fmt::format("write `pipec run {}`", unknown[0]) : "see `pipec --help`");
}

}  // namespace

int reporting_errors(const std::function<int()>& work) {
  try {
    return work();
  } catch (const RejectedProgram& rejected) {
    fmt::print(stderr, "{}", rejected.errors);
    return kUsageError;
  } catch (const CompileError& error) {
    fmt::print(stderr, "{}", error.what());
    return kUsageError;
  } catch (const rt::JobError& error) {
    fmt::print(stderr, "{}", error.render());
    return kJobFailed;
  } catch (const std::invalid_argument& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return kUsageError;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "error: out of memory\n");
    return kJobFailed;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return kJobFailed;
  }
}

void CommandLine::positional(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required()->type_name("");
}

void CommandLine::positionals(const std::string& name, std::vector<std::string>& values,
                              const std::string& help) {
  app_.add_option(name, values, help)->type_name("");
}

void CommandLine::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                         const std::string& help) {
  app_.add_option(name, value, help)
      ->required(!name.starts_with('-'))
      ->type_name("")
      ->check(CLI::IsMember(choices));
}

void CommandLine::option(const std::string& names, const std::string& value_name, std::string& value,
                         const std::string& help) {
  app_.add_option(names, value, help)->type_name(value_name);
}

void CommandLine::option(const std::string& names, const std::string& value_name,
                         const std::function<void(const std::string&)>& take, const std::string& help) {
  const auto take_or_refuse = [names, take](const std::string& value) {
    try {
      take(value);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(fmt::format("{} {}", names, error.what()));
    }
  };
  if (value_name.empty()) {
    app_.add_flag_callback(names, [take_or_refuse] { take_or_refuse("true"); }, help);
  } else {
    app_.add_option_function<std::string>(names, take_or_refuse, help)->type_name(value_name);
  }
}

void CommandLine::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void CommandLine::rest(const std::string& usage, std::vector<std::string>& values) {
  app_.usage(fmt::format("pipec {} [OPTIONS] {}", app_.get_name(), usage));
  app_.prefix_command(CLI::PrefixCommandMode::PositionalOnly);
  app_.callback([&app = app_, &values] { values = app.remaining(); });
}

int run_command_line(const std::vector<CommandEntry>& commands, std::string (*version)(), int argc,
                     char** argv) {
  CLI::App app("Pipe compiles jobs on distributed collections to native code, and runs them.", "pipec");
  app.failure_message(describe_misuse);
  app.set_version_flag("-V,--version", version, "Print the versions of Pipe, LLVM and MPI");
  app.require_subcommand(0, 1);

  std::vector<std::unique_ptr<Command>> made;
  for (const CommandEntry& entry : commands) {
    CommandLine line(*app.add_subcommand(entry.name, entry.summary)->group("COMMANDS"));
    made.emplace_back(entry.make())->declare(line);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }

  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!app.got_subcommand(commands[i].name)) continue;
    int status = 0;
    rt::run_on_large_stack([&] { status = reporting_errors([&] { return run_and_flush(*made[i]); }); });
    return status;
  }
  fmt::print(stderr, "{}", app.help());
  return kUsageError;
}

}  // namespace pipec
