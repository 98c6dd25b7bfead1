#include "compiler/support/diagnostic.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

namespace pipec {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kCyan = "1;36";

class Renderer {
 public:
  explicit Renderer(bool colour) : colour_(colour) {}

  [[nodiscard]] std::string render(const Diagnostic& diagnostic) const {
    std::string text = located(diagnostic.span, "error:", kRed, diagnostic.message);
    for (const Diagnostic::Note& note : diagnostic.notes)
      text += located(note.span, "note:", kCyan, note.message);
    for (const std::string& hint : diagnostic.hints)
      text += fmt::format("{} {}\n", paint("hint:", kCyan), hint);
    return text;
  }

 private:
  [[nodiscard]] std::string paint(std::string_view text, std::string_view style) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
  }

  [[nodiscard]] std::string located(Span span, std::string_view label, std::string_view style,
                                    std::string_view message) const {
    const std::string headline = fmt::format("{} {}\n", paint(label, style), paint(message, kBold));
    if (span.file == nullptr) return headline;
    const std::string excerpt = render_excerpt(span);
    const std::size_t underline = excerpt.find('\n') + 1;
    return fmt::format("{} {}{}{}\n", paint(describe_place(span) + ":", kBold), headline,
                       excerpt.substr(0, underline),
                       paint(excerpt.substr(underline, excerpt.size() - underline - 1), style));
  }

  bool colour_;
};

}  // namespace

Diagnostic& Diagnostic::hint(std::string text) {
  if (!text.empty()) hints.push_back(std::move(text));
  return *this;
}

Diagnostic& Diagnostic::note(Span place, std::string text) {
  if (place.file != nullptr && !place.file->is_library) notes.push_back({place, std::move(text)});
  return *this;
}

Diagnostic& Diagnostics::error(Span span, std::string message) {
  return errors_.emplace_back(span, std::move(message));
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t>, const Diagnostic*> by_place;
  for (const Diagnostic& error : errors_) {
    const std::string_view path = error.span.file != nullptr ? error.span.file->path : error.message;
    by_place.try_emplace({path, error.span.begin, error.span.end}, &error);
  }
  std::vector<Diagnostic> result;
  result.reserve(by_place.size());
  for (const auto& [place, error] : by_place) result.push_back(*error);
  return result;
}

std::string render_for_terminal(const std::vector<Diagnostic>& diagnostics) {
  const char* no_colour = std::getenv("NO_COLOR");
  return render(diagnostics, isatty(STDERR_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0'));
}

std::string render(const std::vector<Diagnostic>& diagnostics, bool colour) {
  const Renderer renderer(colour);
  const std::size_t shown = std::min(diagnostics.size(), Diagnostics::kMaxErrors);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : "\n") + renderer.render(diagnostics[i]);
  if (shown < diagnostics.size()) text += fmt::format("\nand {} more errors\n", diagnostics.size() - shown);
  return text;
}

}  // namespace pipec
