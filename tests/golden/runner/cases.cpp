// A case is NAME.pipe, with what it must print in NAME.out. Its comment lines say what else to do and expect.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "tests/golden/runner/suites.h"
#include "tests/golden/runner/workspace.h"

namespace pipec::test {
namespace {

namespace fs = std::filesystem;

class Case {
 public:
  Case(fs::path program, fs::path expected) : program_(std::move(program)), expected_(std::move(expected)) {
    std::istringstream lines(read_file(program_));
    for (std::string line; std::getline(lines, line);) {
      const std::size_t colon = line.find(": ");
      if (!line.starts_with("// ") || colon == std::string::npos) continue;
      line.erase(line.find_last_not_of(" \t\r") + 1);
      add(line.substr(3, colon - 3), line.substr(std::min(colon + 2, line.size())));
    }
  }

  void add(const std::string& directive, const std::string& value) {
    directives_[directive].push_back(value);
  }

  /// Otherwise it is a file that cases import.
  bool is_test() const { return fs::exists(expected_) || !all("command").empty(); }

  void run(RunnerFlags flags) const {
    // NOLINTNEXTLINE(misc-redundant-expression)
    constexpr bool kIsSanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
    const std::string source = read_file(program_);
    if (source.contains("$DATA") && !fs::exists(std::getenv("DATA"))) {
      GTEST_SKIP() << "it reads real files, and $DATA does not exist";
    }
    if (kIsSanitized && (source.contains("$PIPEC build") || source.contains("ulimit -v"))) {
      GTEST_SKIP() << "a sanitizer is not linked into built jobs, and needs unlimited address space";
    }
    if (__has_feature(thread_sanitizer) && source.contains("recursion is too deep")) {
      GTEST_SKIP() << "ThreadSanitizer's record of the calls overflows before the stack does";
    }
    for (const std::string& command : commands(flags)) {
      SCOPED_TRACE(fmt::format("pipec {} {}", command, program_.string()));
      const Outcome outcome = execute(command);
      if (flags.update) update(outcome);
      check(outcome);
      if (testing::Test::HasFailure() || flags.update) return;
    }
  }

 private:
  std::vector<std::string> all(const std::string& directive) const {
    const auto found = directives_.find(directive);
    return found == directives_.end() ? std::vector<std::string>() : found->second;
  }

  int wanted_status() const { return all("exit").empty() ? 0 : std::stoi(all("exit")[0]); }
  fs::path exact_errors() const { return fs::path(expected_).replace_extension(".err"); }
  bool is_excerpted() const { return !all("holds").empty() || !all("lacks").empty(); }

  std::vector<std::string> commands(RunnerFlags flags) const {
    if (!all("command").empty()) return all("command");
    const std::string run = fmt::format("run {}", fmt::join(all("options"), " "));
    const bool never_starts = wanted_status() == 2 && all("args").empty();
    if (flags.quick || never_starts) return {run};
    return {run, run + " --threads 1", run + " --ranks 3"};
  }

  Outcome execute(const std::string& command) const {
    const Workspace workspace;
    for (const std::string& script : all("setup")) {
      const Outcome setup = workspace.run("set -e; " + script);
      EXPECT_EQ(setup.status, 0) << script << '\n' << setup.err;
    }
    Outcome outcome = workspace.run(fmt::format("set -f +B; exec \"$PIPEC\" {} {} {}", command,
                                                shell_word(program_), fmt::join(all("args"), " ")));
    for (const std::string& script : all("after")) outcome.out += workspace.run(script).out;
    for (std::string* text : {&outcome.out, &outcome.err}) {
      *text = replace_all(*text, program_.parent_path() / "", "");
    }
    return outcome;
  }

  void update(const Outcome& outcome) const {
    if (!is_excerpted()) write_file(expected_, outcome.out);
    if (fs::exists(exact_errors()) || (!all("command").empty() && !outcome.err.empty())) {
      write_file(exact_errors(), outcome.err);
    }
  }

  void check(const Outcome& outcome) const {
    ASSERT_EQ(outcome.status, wanted_status()) << outcome.err;
    if (!is_excerpted()) EXPECT_EQ(outcome.out, read_file(expected_)) << outcome.err;
    if (fs::exists(exact_errors())) EXPECT_EQ(outcome.err, read_file(exact_errors()));
    for (const std::string& text : all("stderr")) {
      EXPECT_TRUE(outcome.err.contains(text)) << "standard error lacks " << text << '\n' << outcome.err;
    }
    for (const std::string& text : all("holds")) EXPECT_TRUE(outcome.out.contains(text)) << "lacks " << text;
    for (const std::string& text : all("lacks")) EXPECT_FALSE(outcome.out.contains(text)) << "holds " << text;
  }

  fs::path program_;
  fs::path expected_;
  std::map<std::string, std::vector<std::string>> directives_;
};

std::vector<fs::path> programs_under(const fs::path& folder) {
  std::vector<fs::path> programs;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (path.extension() == ".pipe") programs.push_back(path);
  }
  std::ranges::sort(programs);
  return programs;
}

}  // namespace

void register_cases(RunnerFlags flags) {
  const fs::path root = PIPE_ROOT;
  const fs::path golden = root / "tests/golden";
  for (const fs::path& program : programs_under(golden)) {
    const Case found(program, fs::path(program).replace_extension(".out"));
    if (!found.is_test()) continue;
    const fs::path path = program.lexically_relative(golden).replace_extension();
    fs::path suite = *path.begin();
    if (suite == "conformance") suite /= *++path.begin();
    register_test(suite, path.lexically_relative(suite), program, 1, [found, flags] { found.run(flags); });
  }
  for (const fs::path& program : programs_under(root / "examples")) {
    Case example(program, (golden / "examples" / program.stem()).replace_extension(".out"));
    example.add("setup", "ln -s \"$ROOT/examples\" .");
    register_test("examples", program.stem(), program, 1, [example, flags] { example.run(flags); });
  }
}

}  // namespace pipec::test
