#include "compiler/support/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/support/unicode.h"

namespace pipec {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kTab = "    ";
/// How many bytes of a long line an excerpt shows on each side of the span's start.
constexpr std::size_t kExcerptReach = 160;

std::size_t line_start(Span span) {
  return std::string_view(span.file->text).substr(0, span.begin).rfind('\n') + 1;
}

}  // namespace

SourceFile make_source(std::string path, std::string_view bytes) {
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::string text;
  text.reserve(bytes.size());
  char previous = 0;
  for (const char byte : bytes) {
    if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return {.path = std::move(path), .text = std::move(text)};
}

std::string_view text_of(Span span) {
  return std::string_view(span.file->text).substr(span.begin, span.end - span.begin);
}

int line_of(Span span) {
  const std::string& text = span.file->text;
  return 1 + static_cast<int>(std::count(text.begin(), text.begin() + span.begin, '\n'));
}

int column_of(Span span) {
  const std::string_view text = span.file->text;
  int column = 1;
  for (std::size_t at = line_start(span); at < span.begin; at += first_character(text.substr(at)).size)
    ++column;
  return column;
}

std::string describe_place(Span span) {
  return fmt::format("{}:{}:{}", span.file->path, line_of(span), column_of(span));
}

std::string render_excerpt(Span span) {
  const std::string_view text = span.file->text;
  const std::size_t line_end = std::min(text.find('\n', span.begin), text.size());
  std::size_t at = line_start(span);
  std::string line = "  ";
  if (span.begin - at > kExcerptReach) {
    while (span.begin - at > kExcerptReach) at += first_character(text.substr(at)).size;
    line += "...";
  }
  std::string underline(line.size(), ' ');
  while (at < line_end && at < span.begin + kExcerptReach) {
    const Character character = first_character(text.substr(at));
    const bool is_tab = text[at] == '\t';
    line += is_tab ? kTab : character.is_unprintable() ? "\uFFFD" : text.substr(at, character.size);
    if (at < span.end)
      underline.append(is_tab ? kTab.size() : character.width(), at < span.begin ? ' ' : '^');
    at += character.size;
  }
  if (at < line_end) line += "...";
  if (!underline.ends_with('^')) underline += '^';
  return fmt::format("{}\n{}\n", line, underline);
}

}  // namespace pipec
