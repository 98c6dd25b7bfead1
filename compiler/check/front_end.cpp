#include "compiler/check/front_end.h"

#include <fmt/format.h>

#include "compiler/check/describe.h"
#include "compiler/check/workspace.h"
#include "compiler/support/files.h"
#include "compiler/syntax/parser.h"

namespace pipec {
namespace {

std::string describe_unreadable(const std::string& path, const std::string& cause) {
  return render_for_terminal({{.message = fmt::format("cannot read {}: {}", path, cause)}});
}

}  // namespace

CheckedJob check_job(const std::string& path) {
  const std::expected<std::string, std::string> bytes = read_source_bytes(path);
  return bytes ? check_source(path, *bytes) : CheckedJob{.errors = describe_unreadable(path, bytes.error())};
}

CheckedJob check_source(const std::string& path, std::string_view text) {
  const auto workspace = std::make_shared<Workspace>();
  Workspace::Result result = workspace->check(make_source(path, text), {});
  if (!result.diagnostics.empty()) return {.errors = render_for_terminal(result.diagnostics)};
  result.program.storage = workspace;
  return {.program = std::move(result.program), .sources = std::move(result.sources)};
}

Emitted emit_ast(const std::string& path) {
  const std::expected<std::string, std::string> bytes = read_source_bytes(path);
  if (!bytes) return {.errors = describe_unreadable(path, bytes.error())};
  const SourceFile file = make_source(path, *bytes);
  ast::Arena arena;
  Diagnostics diagnostics;
  const ast::Node& tree = syntax::parse(file, arena, diagnostics);
  return diagnostics.empty() ? Emitted{ast::print(tree)}
                             : Emitted{.errors = render_for_terminal(diagnostics.sorted())};
}

Emitted emit_types(const std::string& path) {
  const CheckedJob job = check_job(path);
  return {job.program ? print(*job.program) : "", job.errors};
}

std::string check_library() {
  Workspace workspace;
  return render_for_terminal(workspace.check_library());
}

Analysis analyse_source(const std::string& path, std::string_view text) {
  const auto workspace = std::make_shared<Workspace>();
  check::Symbols symbols;
  Workspace::Result result = workspace->check(make_source(path, text), {.symbols = &symbols});
  Analysis analysis{
      .file = result.sources.front(), .diagnostics = std::move(result.diagnostics), .storage = workspace};
  for (const check::Symbols::Mention& mention : symbols.mentions) {
    if (mention.span.file == analysis.file) analysis.mentions.push_back({mention.span, mention.finished()});
  }
  return analysis;
}

std::vector<Symbol> complete_source(const std::string& path, std::string_view text, std::size_t offset) {
  Workspace workspace;
  std::vector<Symbol> offers = workspace.complete(path, text, offset);
  for (Symbol& offer : offers) offer.definition = {};  // Its file ends with the workspace.
  return offers;
}

}  // namespace pipec
