#include "compiler/check/front_end.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "compiler/check/describe.h"
#include "compiler/check/workspace.h"
#include "compiler/support/files.h"
#include "compiler/syntax/parser.h"

namespace pipec {
namespace {

std::string render_for_terminal(const std::vector<Diagnostic>& diagnostics) {
  return diagnostics.empty() ? "" : render(diagnostics, errors_use_colour());
}

std::string describe_unreadable(const std::string& path, const std::string& cause) {
  return render_for_terminal({{.message = fmt::format("cannot read {}: {}", path, cause)}});
}

CheckedJob check_in(const std::shared_ptr<Workspace>& workspace, SourceFile source,
                    Workspace::Options options) {
  Workspace::Result result = workspace->check(std::move(source), options);
  if (!result.diagnostics.empty()) return {.errors = render_for_terminal(result.diagnostics)};
  result.program.storage = workspace;
  return {.program = std::move(result.program), .sources = std::move(result.sources)};
}

Symbol finished(const check::Symbols::Mention& mention) {
  Symbol symbol = mention.symbol;
  if (mention.type != nullptr) symbol.declaration += describe(mention.type);
  return symbol;
}

bool is_name_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

}  // namespace

CheckedJob check_job(const std::string& path) {
  const std::expected<std::string, std::string> bytes = read_source_bytes(path);
  return bytes ? check_source(path, *bytes) : CheckedJob{.errors = describe_unreadable(path, bytes.error())};
}

CheckedJob check_source(const std::string& path, std::string_view text) {
  return check_in(std::make_shared<Workspace>(), make_source(path, text), {});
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
    if (mention.span.file == analysis.file) analysis.mentions.push_back({mention.span, finished(mention)});
  }
  return analysis;
}

Session::Session() : workspace_(std::make_shared<Workspace>()) {}

CheckedJob Session::check_entry(const std::string& path, std::string_view text) {
  return check_in(workspace_, make_source(path, text), {.keeps_last_value = true});
}

void Session::accept_entry() {
  workspace_->accept();
}

std::vector<Symbol> Session::complete(const std::string& path, std::string_view text, std::size_t offset) {
  std::size_t start = offset;
  while (start > 0 && is_name_byte(text[start - 1])) --start;
  std::size_t end = offset;
  while (end < text.size() && is_name_byte(text[end])) ++end;
  check::Symbols symbols;
  workspace_->check(
      make_source(path, fmt::format("{}{}{}", text.substr(0, start), check::kCursorName, text.substr(end))),
      {.symbols = &symbols});

  std::vector<Symbol> offers;
  for (const check::Symbols::Mention& mention : symbols.completions) {
    if (mention.symbol.name.starts_with(text.substr(start, offset - start)))
      offers.push_back(finished(mention));
  }
  std::ranges::stable_sort(offers, {}, &Symbol::name);
  const auto repeats = std::ranges::unique(offers, {}, &Symbol::name);
  offers.erase(repeats.begin(), repeats.end());
  return offers;
}

}  // namespace pipec
