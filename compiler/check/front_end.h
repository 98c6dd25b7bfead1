// From source text to the typed tree.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/check/symbols.h"
#include "compiler/check/typed_tree.h"
#include "compiler/support/diagnostic.h"

namespace pipec {

struct CheckedJob {
  std::optional<typed::Program> program;   // Absent if there are errors.
  std::string errors;                      // Rendered for standard error.
  std::vector<const SourceFile*> sources;  // The job's file and its imports, kept alive by the program.
};

/// Reads, parses and checks a job with its imports and the parts of the library that it uses.
CheckedJob check_job(const std::string& path);

/// As `check_job`, for text in memory. Errors name `path`, and imports are relative to it.
CheckedJob check_source(const std::string& path, std::string_view text);

struct Emitted {
  std::string text;
  std::string errors;  // Rendered for standard error. If there are any, there is no text.
};
Emitted emit_ast(const std::string& path);
Emitted emit_types(const std::string& path);

/// The errors in the whole standard library, rendered.
std::string check_library();

/// What an editor shows of a file. Its spans live as long as it does.
struct Analysis {
  struct Mention {
    Span span;
    Symbol symbol;
  };
  const SourceFile* file = nullptr;
  std::vector<Diagnostic> diagnostics;
  std::vector<Mention> mentions;  // Of the names in the file. Of two with one span, the later is the better.
  std::shared_ptr<void> storage;
};
Analysis analyse_source(const std::string& path, std::string_view text);

/// What may be written at byte `offset` of `text`, whose line ends are LF: fields and methods after a `.`,
/// and otherwise names. They are in order, and all start with the part of a name that is before the offset.
std::vector<Symbol> complete_source(const std::string& path, std::string_view text, std::size_t offset);

}  // namespace pipec
