#include "compiler/tools/library_reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/library.h"

namespace pipec {
namespace {

constexpr std::string_view kIntroduction = R"(# The standard library

Every function here is in scope in every program. `f(a, b)` and `a.f(b)` are the same call, and an argument may be
given by the name of its parameter. [The language reference](language.md#generic-functions) explains the bounds
`Number`, `Key`, `Ordered`, `Data`, `Flat` and `Iterable`. A default of `AUTOMATIC` is chosen from the program and its input.

This page is generated from the comments in `stdlib/` by `./dev build library_reference`.
)";

/// The heading of a declaration on one line.
std::string signature_of(const ast::Node& declaration) {
  std::string text;
  for (const char letter : ast::heading_of(declaration)) {
    const bool is_space = letter == ' ' || letter == '\n';
    if (letter == '\n' && declaration.kind == ast::Kind::kRecord && !text.ends_with('{') &&
        !text.ends_with(','))
      text += ',';
    if ((letter == ')' || letter == '}') && text.ends_with(", "))
      text.replace(text.size() - 2, 2, letter == '}' ? " " : "");
    if (!is_space || !(text.ends_with(' ') || text.ends_with('('))) text += is_space ? ' ' : letter;
  }
  return text;
}

/// `stdlib/rdd_actions.pipe` gives `rdd_actions`.
std::string_view stem_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.substr(0, path.rfind('.'));
}

/// A file's first sentence says what it holds.
std::string_view summary_of(std::string_view text) {
  text = text.substr(0, std::min(text.find(". "), text.find('\n')));
  if (text.ends_with('.')) text.remove_suffix(1);
  return text.starts_with("// ") ? text.substr(3) : "";
}

std::string entries_of(const ast::Node& file) {
  std::string entries;
  for (const ast::Node* declaration : file.children) {
    if (ast::find_attribute(*declaration, "private") != nullptr) continue;
    const bool is_constant = declaration->kind == ast::Kind::kLet;
    entries += fmt::format(
        "- `{}`", is_constant ? std::string(declaration->children[1]->text) : signature_of(*declaration));
    if (!declaration->text.empty()) entries += "<br>\n  ";
    for (const char letter : declaration->text) entries += letter == '\n' ? "\n  " : std::string(1, letter);
    entries += '\n';
  }
  return entries;
}

}  // namespace

std::string library_reference() {
  std::string contents = "| Section | Holds |\n| --- | --- |\n";
  std::string sections;
  for (const ast::Node* file : library_files()) {
    const std::string entries = entries_of(*file);
    if (entries.empty()) continue;
    const std::string_view stem = stem_of(file->span.file->path);
    contents += fmt::format("| [{0}](#{0}) | {1} |\n", stem, summary_of(file->span.file->text));
    sections += fmt::format("\n## {}\n\n{}", stem, entries);
  }
  return fmt::format("{}\n{}{}", kIntroduction, contents, sections);
}

}  // namespace pipec
