// The input is a job's source. Whatever it holds, it is compiled or refused with errors that point into it,
// and formatting keeps its meaning.
#include <cstdlib>

#include "compiler/check/front_end.h"
#include "compiler/jit/compile.h"
#include "compiler/syntax/parser.h"
#include "compiler/tools/formatter.h"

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
  const SourceFile formatted{file.path, *once};
  return format_source(formatted).value_or("?") == *once && tree_of(formatted) == tree_of(file);
}

bool compiles_or_is_refused(std::string_view text) {
  const CheckedJob job = check_source(kPath, text);
  if (!job.program)
    return !job.errors.empty() && !job.errors.starts_with("stdlib/") && !job.errors.contains("\nstdlib/");
  try {
    return !emit_phase(*job.program, Phase::kLlvm, {}).empty();
  } catch (const CompileError&) {
    return true;
  }
}

}  // namespace
}  // namespace pipec

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const pipec::SourceFile file = pipec::make_source(pipec::kPath, {data, size});
  if (file.text.contains("import")) return -1;  // It would read other files.
  if (!pipec::formats_faithfully(file) || !pipec::compiles_or_is_refused(file.text)) std::abort();
  pipec::complete_source(file.path, file.text, file.text.size() / 2);
  return 0;
}
