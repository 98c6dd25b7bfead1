// The input is a job's source. Whatever it holds, it is compiled or refused with errors that point into it,
// and formatting keeps its meaning.
#include <cstdlib>
#include <random>

#include "compiler/check/front_end.h"
#include "compiler/jit/compile.h"
#include "compiler/syntax/parser.h"
#include "compiler/tools/formatter.h"
#include "tests/fuzz/source_mutator.h"

namespace pipec {
namespace {

constexpr const char* kPath = "/nonexistent/job.pipe";

std::string tree_of(const SourceFile& file) {
  ast::Arena arena;
  Diagnostics diagnostics;
  return ast::print(syntax::parse(file, arena, diagnostics));
}

bool formats_faithfully(const SourceFile& file) {
  const auto once = format_source(file);
  if (!once) return true;
  const SourceFile formatted = make_source(file.path, *once);
  return format_source(formatted).value_or("?") == *once && tree_of(formatted) == tree_of(file);
}

bool compiles_or_is_refused(std::string_view text) {
  const CheckedJob job = check_source(kPath, text);
  if (!job.program)
    return !job.errors.empty() && !job.errors.starts_with("stdlib/") && !job.errors.contains("\nstdlib/");
  try {
    // LLVM's IR is verified as it is made. Its backend takes longer than all that comes before it.
    const CompileOptions options{.optimize = text.size() % 8 != 3};
    if (text.size() % 8 == 2) {
      compile_for_cpu(*job.program, "native", options);
    } else {
      emit_phase(*job.program, Phase::kLlvm, options);
    }
  } catch (const CompileError& error) {
    return !std::string_view(error.what()).starts_with("stdlib/");
  }
  return true;
}

/// Tries a few changes for one that is well typed, except now and then, to leave some errors to report.
std::string mutate(std::string_view text, std::string_view other, std::size_t max_size, unsigned seed) {
  constexpr int kAttempts = 5;
  std::minstd_rand random(seed);
  const SourceFile program = make_source(kPath, text);
  const SourceFile donor = make_source(kPath, other);
  if (program.text.contains("import")) return "";
  const bool wants_well_typed = random() % 8 != 0 && check_source(kPath, text).program;
  std::string changed;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    changed = fuzz::mutate_source(program, donor, random);
    if (changed.size() > max_size || changed == text || changed.contains("import")) continue;
    if (!wants_well_typed || check_source(kPath, changed).program) break;
  }
  return changed;
}

}  // namespace
}  // namespace pipec

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  if (seed % 5 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return pipec::mutate({data, size}, {data, size}, max_size, seed).copy(data, max_size);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const char* data, std::size_t size, const char* other,
                                                 std::size_t other_size, char* out, std::size_t max_size,
                                                 unsigned seed) {
  return pipec::mutate({data, size}, {other, other_size}, max_size, seed).copy(out, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const pipec::SourceFile file = pipec::make_source(pipec::kPath, {data, size});
  if (file.text.contains("import")) return -1;  // It would read other files.
  if (!pipec::compiles_or_is_refused(file.text)) std::abort();
  // The tools take turns, to leave most of the time to the compiler.
  if (size % 4 == 0 && !pipec::formats_faithfully(file)) std::abort();
  if (size % 16 == 1) pipec::complete_source(file.path, file.text, file.text.size() / 2);
  return 0;
}
