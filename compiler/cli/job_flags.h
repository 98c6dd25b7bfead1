// What the commands that compile or run a job have in common.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"
#include "compiler/cli/command.h"
#include "compiler/jit/compile.h"
#include "runtime/job/job.h"

namespace pipec {

/// The options of `run`, `shell` and `test`. Each falls back on its environment variable.
class JobFlags {
 public:
  void declare(CommandLine& line);
  /// Call once the command line is parsed. Throws std::invalid_argument if a variable is bad.
  void read_environment();
  /// The options that give another `pipec` these settings, whatever its environment.
  std::vector<std::string> as_arguments() const;

  rt::JobOptions job;
  CompileOptions compile;

 private:
  std::map<std::string, std::string> settings_;  // The values given, by option.
};

void declare_no_optimize(CommandLine& line, CompileOptions& options);

/// Throws RejectedProgram if the job has errors.
typed::Program checked_program(const std::string& path);

}  // namespace pipec
