#include "compiler/syntax/literals.h"

#include <algorithm>
#include <charconv>

#include "compiler/support/unicode.h"

namespace pipec::syntax {
namespace {

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

/// Removes the last line of `text`, with the line end before it, and gives it.
std::string_view pop_line(std::string_view& text) {
  const std::size_t start = text.rfind('\n') + 1;
  const std::string_view line = text.substr(start);
  text = text.substr(0, start == 0 ? 0 : start - 1);
  return without_indent(line);
}

}  // namespace

std::string_view name_value(const Token& name) {
  return name.text.starts_with('`') ? name.text.substr(1, name.text.size() - 2) : name.text;
}

std::string_view raw_string_value(const Token& string) {
  const std::size_t quote = string.text.find('"');
  return string.text.substr(quote + 1, string.text.size() - 2 * quote - 1);
}

void append_string_text(const Token& text, std::string& value, Diagnostics& diagnostics) {
  constexpr std::string_view kEscapes = "nrt\\\"$";
  constexpr std::string_view kEscaped = "\n\r\t\\\"$";
  constexpr std::string_view kCodePointEscape = "\\u{";

  if (!text.text.starts_with('\\')) {
    value += text.text;
  } else if (text.text.starts_with(kCodePointEscape)) {
    int code_point = Character::kInvalid;
    std::from_chars(text.text.begin() + kCodePointEscape.size(), text.text.end(), code_point, 16);
    if (!append_utf8(code_point, value)) diagnostics.error(text.span, "Unicode has no such character");
  } else if (const std::size_t at = kEscapes.find(text.text.back()); at != std::string_view::npos) {
    value += kEscaped[at];
  } else {
    diagnostics.error(text.span, "a string has no such escape")
        .hint(
            R"(the escapes are \n \r \t \\ \" \$ and \u{e9}; write a regular expression as a raw string: r"\d+")");
  }
}

std::string doc_above(Span declaration) {
  std::string_view above = std::string_view(declaration.file->text).substr(0, declaration.begin);
  above = above.substr(0, above.find_last_not_of(" \t") + 1);
  if (!above.ends_with('\n')) return "";
  above.remove_suffix(1);
  std::vector<std::string_view> lines;
  for (std::string_view line = pop_line(above); line.starts_with("///"); line = pop_line(above)) {
    lines.push_back(line.substr(line.starts_with("/// ") ? 4 : 3));
  }
  std::string doc;
  for (std::size_t i = lines.size(); i-- > 0;) doc.append(lines[i]).append(i > 0 ? "\n" : "");
  return doc;
}

}  // namespace pipec::syntax
