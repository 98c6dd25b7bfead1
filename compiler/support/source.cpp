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

std::string mask_passwords(std::string_view text) {
  constexpr std::string_view kScheme = "://";
  constexpr std::string_view kKey = "password=";
  std::string masked(text);
  const auto end_of = [&](std::size_t start, std::string_view stops) {
    return std::min(text.find_first_of(stops, start), text.size());
  };
  const auto mask = [&](std::size_t begin, std::size_t end) {
    masked.replace(begin, end - begin, end - begin, '*');
  };

  for (std::size_t at = text.find(kScheme); at != std::string_view::npos; at = text.find(kScheme, at)) {
    const std::size_t start = at + kScheme.size();
    at = end_of(start, "\"\n");
    const std::string_view rest = text.substr(start, at - start);
    const std::size_t colon = rest.find_first_of(":/");
    const std::size_t host = rest.rfind('@');
    if (host != std::string_view::npos && colon < host && rest[colon] == ':')
      mask(start + colon + 1, start + host);
  }
  for (std::size_t at = text.find(kKey); at != std::string_view::npos; at = text.find(kKey, at)) {
    const std::size_t start = at + kKey.size();
    at = end_of(start, "& \"\n");
    mask(start, at);
  }
  return masked;
}

std::string render_excerpt(Span span) {
  const std::size_t start = line_start(span);
  const std::string masked = mask_passwords(
      std::string_view(span.file->text).substr(start, span.file->text.find('\n', start) - start));
  const std::string_view text = masked;
  const std::size_t begin = span.begin - start;
  const std::size_t end = span.end - start;
  std::size_t at = 0;
  std::string line = "  ";
  if (begin - at > kExcerptReach) {
    while (begin - at > kExcerptReach) at += first_character(text.substr(at)).size;
    line += "...";
  }
  std::string underline(line.size(), ' ');
  while (at < text.size() && at < begin + kExcerptReach) {
    const Character character = first_character(text.substr(at));
    const bool is_tab = text[at] == '\t';
    line += is_tab ? kTab : character.is_unprintable() ? "\uFFFD" : text.substr(at, character.size);
    if (at < end) underline.append(is_tab ? kTab.size() : character.width(), at < begin ? ' ' : '^');
    at += character.size;
  }
  if (at < text.size()) line += "...";
  if (!underline.ends_with('^')) underline += '^';
  return fmt::format("{}\n{}\n", line, underline);
}

}  // namespace pipec
