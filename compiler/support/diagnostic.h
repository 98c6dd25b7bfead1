// Compile errors as plain data, and their one renderer.
#pragma once

#include <string>
#include <vector>

#include "compiler/support/source.h"

namespace pipec {

struct Diagnostic {
  /// Another place that explains the error.
  struct Note {
    Span span;
    std::string message;
  };

  Span span;  // Has no file when the job itself cannot be read.
  std::string message;
  std::vector<Note> notes;
  std::vector<std::string> hints;

  /// Says what to write instead. An empty text is left out.
  Diagnostic& hint(std::string text);
  /// Points at a second place. One in the library is left out.
  Diagnostic& note(Span place, std::string text);
};

class Diagnostics {
 public:
  /// More are neither looked for nor shown.
  static constexpr std::size_t kMaxErrors = 1000;

  /// The result is valid until the next error is added.
  Diagnostic& error(Span span, std::string message);

  [[nodiscard]] bool empty() const { return errors_.empty(); }
  [[nodiscard]] std::size_t size() const { return errors_.size(); }
  /// In the order of the source, with one error for each place.
  [[nodiscard]] std::vector<Diagnostic> sorted() const;

 private:
  std::vector<Diagnostic> errors_;
};

std::string render(const std::vector<Diagnostic>& diagnostics, bool colour);
/// In colour if standard error is a terminal and `NO_COLOR` is not set.
std::string render_for_terminal(const std::vector<Diagnostic>& diagnostics);

}  // namespace pipec
