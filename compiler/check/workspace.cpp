#include "compiler/check/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compiler/check/library.h"
#include "compiler/support/files.h"
#include "compiler/support/unicode.h"
#include "compiler/syntax/parser.h"

namespace pipec {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxImportDepth = 100;
/// The second finds the types that depend on those that the first found.
constexpr int kScoutingRounds = 2;

std::string canonical_path(const fs::path& path) {
  std::error_code failure;
  const fs::path canonical = fs::canonical(path, failure);
  return failure ? path : canonical;
}

std::expected<std::string, std::string> read_import(const fs::path& path, int depth) {
  std::error_code failure;
  if (depth == kMaxImportDepth)
    return std::unexpected(fmt::format("imports are nested more than {} deep", kMaxImportDepth));
  if (fs::is_other(fs::status(path, failure))) return std::unexpected("it is not a regular file");
  return read_source_bytes(path);
}

}  // namespace

Workspace::Workspace() : checker_(library_files()) {}

Workspace::Result Workspace::check(const SourceFile& source, Options options) {
  check::Foresight foresight;
  Result result = attempt(source, options, foresight);
  if (result.diagnostics.empty() || !foresight.is_wanted) return result;

  foresight = {.is_scouting = true};
  for (int round = 0; round < kScoutingRounds; ++round) attempt(source, options, foresight);
  foresight.is_scouting = false;
  return attempt(source, options, foresight);
}

Workspace::Result Workspace::attempt(const SourceFile& source, Options options, check::Foresight& foresight) {
  checker_.diagnostics() = {};
  if (options.symbols != nullptr) *options.symbols = {};
  Loading loading{.loaded = accepted_files_};
  const std::string own_path = canonical_path(source.path);
  loading.loaded[own_path] = nullptr;
  latest_ = &load(source, accepted_, loading);
  loading.loaded.erase(own_path);
  latest_files_ = loading.loaded;

  Result result{.diagnostics = checker_.diagnostics().sorted(), .sources = loading.sources};
  if (loading.all_is_doubtful && options.symbols == nullptr) return result;
  checker_.set_circumstances({options.symbols, &foresight, std::move(loading.doubtful_names)});
  result.program = checker_.check_modules(loading.modules, options.echo);
  checker_.set_circumstances({});
  if (!loading.all_is_doubtful) result.diagnostics = checker_.diagnostics().sorted();
  return result;
}

void Workspace::Loading::gather_doubts(const ast::Node& node) {
  for (const ast::Node* child : node.children) {
    if (child == nullptr) continue;
    if (node.kind != ast::Kind::kError) {
      gather_doubts(*child);
    } else if (child->kind == ast::Kind::kName) {
      doubtful_names.insert(child->text);
    } else {
      all_is_doubtful = true;
    }
  }
}

void Workspace::accept() {
  accepted_ = latest_;
  accepted_files_ = latest_files_;
}

std::vector<Symbol> Workspace::complete(const std::string& path, std::string_view text, std::size_t offset) {
  std::size_t start = offset;
  while (start > 0 && is_name_byte(text[start - 1])) --start;
  std::size_t end = offset;
  while (end < text.size() && is_name_byte(text[end])) ++end;
  check::Symbols symbols;
  // A bracket that is still open makes the text after the cursor part of its statement; then do without that
  // text.
  for (const std::string_view rest : {text.substr(end), std::string_view()}) {
    check(make_source(path, fmt::format("{}{}{}", text.substr(0, start), check::kCursorName, rest)),
          {.symbols = &symbols});
    if (!symbols.completions.empty() || rest.empty()) break;
  }

  std::vector<Symbol> offers;
  for (const check::Symbols::Mention& mention : symbols.completions) {
    if (mention.symbol.name.starts_with(text.substr(start, offset - start)))
      offers.push_back(mention.finished());
  }
  std::ranges::stable_sort(offers, {}, &Symbol::name);
  const auto repeats = std::ranges::unique(offers, {}, &Symbol::name);
  offers.erase(repeats.begin(), repeats.end());
  return offers;
}

std::vector<Diagnostic> Workspace::check_library() {
  checker_.check_whole_library();
  return checker_.diagnostics().sorted();
}

const check::Module& Workspace::load(SourceFile source, const check::Module* previous, Loading& loading) {
  const SourceFile& file = sources_.emplace_back(std::move(source));
  loading.sources.push_back(&file);
  const ast::Node& tree = syntax::parse(file, arena_, checker_.diagnostics());
  if (!checker_.diagnostics().empty()) loading.gather_doubts(tree);

  std::vector<const check::Module*> imports;
  std::unordered_set<const check::Module*> seen;
  const auto add_import = [&](const check::Module* module) {
    if (seen.insert(module).second) imports.push_back(module);
  };
  for (const ast::Node* statement : tree.children) {
    if (statement->kind != ast::Kind::kImport) continue;
    const check::Module* import = load_import(*statement, loading);
    loading.all_is_doubtful |= import == nullptr;
    if (import == nullptr) continue;
    add_import(import);
    std::ranges::for_each(import->imports, add_import);
  }
  return *loading.modules.emplace_back(&checker_.add_module(tree, std::move(imports), previous));
}

const check::Module* Workspace::load_import(const ast::Node& import, Loading& loading) {
  const fs::path path = fs::path(import.span.file->path).parent_path() / import.text;
  const auto [entry, is_new] = loading.loaded.try_emplace(canonical_path(path));
  if (!is_new) {
    if (entry->second == nullptr) {
      checker_.diagnostics()
          .error(import.span, "this file imports itself, directly or through others")
          .hint("move what both need into a third file");
    }
    return entry->second;
  }
  const std::expected<std::string, std::string> bytes = read_import(path, loading.depth);
  if (!bytes) {
    checker_.diagnostics()
        .error(import.span, fmt::format("cannot read {}: {}", path.string(), bytes.error()))
        .hint("the path of an import is relative to the importing file");
    loading.loaded.erase(entry);
    return nullptr;
  }
  ++loading.depth;
  entry->second = &load(make_source(path, *bytes), nullptr, loading);
  --loading.depth;
  return entry->second;
}

}  // namespace pipec
