// The input is a job's source. Whatever it holds, it is compiled or refused with errors that point into it,
// and formatting keeps its meaning.
#include <cstdlib>
#include <random>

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
    // LLVM takes many times as long as all that comes before it.
    emit_phase(*job.program, text.size() % 4 == 2 ? Phase::kLlvm : Phase::kPlan, {});
    return true;
  } catch (const CompileError&) {
    return true;
  }
}

void collect_spans(const ast::Node* node, std::vector<Span>& spans) {
  if (node == nullptr) return;
  if (node->kind != ast::Kind::kSequence) spans.push_back(node->span);
  for (const ast::Node* child : node->children) collect_spans(child, spans);
}

/// Puts one subtree in the place of another, which gets past the parser far more often than changing bytes
/// does.
std::string graft(const SourceFile& file, std::minstd_rand& random) {
  ast::Arena arena;
  Diagnostics diagnostics;
  std::vector<Span> spans;
  collect_spans(&syntax::parse(file, arena, diagnostics), spans);
  const Span target = spans[random() % spans.size()];
  return std::string(file.text).replace(target.begin, target.end - target.begin,
                                        text_of(spans[random() % spans.size()]));
}

}  // namespace
}  // namespace pipec

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  return pipec::graft(pipec::make_source("", {data, size}), random).copy(data, max_size);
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
