#include "compiler/support/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/support/unicode.h"

namespace pipec {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kTab = "    ";
/// How many bytes of a long line an excerpt shows on each side of the span's start.
constexpr std::uint32_t kExcerptReach = 160;
constexpr std::uint32_t kMilestoneSpacing = 256;

/// The position of the first character that starts at `offset` or after it.
Position advance(Position position, std::string_view text, std::size_t offset) {
  while (position.offset < offset) {
    const bool ends_line = text[position.offset] == '\n';
    position.line += ends_line ? 1 : 0;
    position.column = ends_line ? 1 : position.column + 1;
    position.offset += first_character(text.substr(position.offset)).size;
  }
  return position;
}

Position position_at(const SourceFile& file, std::uint32_t offset) {
  const auto next = std::ranges::upper_bound(file.milestones, offset, {}, &Position::offset);
  return advance(next == file.milestones.begin() ? Position{} : next[-1], file.text, offset);
}

std::string with_plain_line_ends(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  char previous = 0;
  for (const char byte : bytes) {
    if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return text;
}

}  // namespace

SourceFile make_source(std::string path, std::string_view bytes) {
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  SourceFile file{.path = std::move(path), .text = with_plain_line_ends(bytes)};
  for (Position last; last.offset + kMilestoneSpacing < file.text.size();)
    last = file.milestones.emplace_back(advance(last, file.text, last.offset + kMilestoneSpacing));
  if (std::string masked = mask_passwords(file.text); masked != file.text)
    file.masked_text = std::move(masked);
  return file;
}

std::string_view text_of(Span span) {
  return std::string_view(span.file->text).substr(span.begin, span.end - span.begin);
}

int line_of(Span span) {
  return position_at(*span.file, span.begin).line;
}

std::string describe_place(Span span) {
  const Position position = position_at(*span.file, span.begin);
  return fmt::format("{}:{}:{}", span.file->path, position.line, position.column);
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
  const SourceFile& file = *span.file;
  const std::string_view text = file.masked_text.empty() ? file.text : file.masked_text;
  std::size_t at = position_at(file, span.begin - std::min(span.begin, kExcerptReach)).offset;
  at += text.substr(at, span.begin - at).rfind('\n') + 1;
  const auto line_goes_on = [&] { return at < text.size() && text[at] != '\n'; };

  std::string line = at == 0 || text[at - 1] == '\n' ? "  " : "  ...";
  std::string underline(line.size(), ' ');
  while (line_goes_on() && at < span.begin + kExcerptReach) {
    const Character character = first_character(text.substr(at));
    const bool is_tab = text[at] == '\t';
    line += is_tab ? kTab : character.is_unprintable() ? "\uFFFD" : text.substr(at, character.size);
    if (at < span.end)
      underline.append(is_tab ? kTab.size() : character.width(), at < span.begin ? ' ' : '^');
    at += character.size;
  }
  if (line_goes_on()) line += "...";
  if (!underline.ends_with('^')) underline += '^';
  return fmt::format("{}\n{}\n", line, underline);
}

}  // namespace pipec
