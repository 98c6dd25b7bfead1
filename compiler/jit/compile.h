// From a checked program to code that runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/check/typed_tree.h"
#include "compiler/lineage/compile_error.h"
#include "runtime/job/job.h"

namespace pipec {

struct CompileOptions {
  bool optimize = true;      // Whether the lineage passes run.
  std::string cache_folder;  // Empty for the user's own.
};

/// Checks and compiles a job, or takes it from the cache, and loads it for the life of the process.
rt::LoadedJob load_job(const std::string& path, const CompileOptions& options);

// The rest throw CompileError for a program that is past a limit of the compiler.

/// Compiles and loads a program for the life of the process, without the cache.
rt::JobEntry load_program(const typed::Program& program, const CompileOptions& options);

enum class Phase : std::uint8_t { kLineage, kPlan, kLlvm };
std::string emit_phase(const typed::Program& program, Phase phase, const CompileOptions& options);

enum class ExplainFormat : std::uint8_t { kText, kDot };
std::string explain_program(const typed::Program& program, ExplainFormat format,
                            const CompileOptions& options);

struct ObjectCode {
  std::vector<std::string> objects;   // Position-independent ELF objects. One defines rt::kJobEntryName.
  std::string cpu;                    // As LLVM names it.
  std::vector<std::string> features;  // That the code may use, as LLVM names them: "avx2", "sse4.2".
};
/// `cpu` is "native" or a name that LLVM knows, such as "x86-64-v3".
ObjectCode compile_for_cpu(const typed::Program& program, const std::string& cpu,
                           const CompileOptions& options);

std::string llvm_version();

/// Compiles the entries of a shell. Each is a Program of just the new statements, which may use the Variables
/// and Functions of earlier ones; those Programs must stay alive. An entry stores its top-level bindings and
/// its changes to earlier `var`s as its last step, so one that fails changes nothing.
class EntryCompiler {
 public:
  explicit EntryCompiler(CompileOptions options);
  ~EntryCompiler();
  rt::JobEntry compile(const typed::Program& entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pipec
