// Loads files with their imports, and owns all that the typed tree points to.
#pragma once

#include <map>

#include "compiler/check/checker.h"

namespace pipec {

class Workspace {
 public:
  struct Result {
    typed::Program program;
    std::vector<Diagnostic> diagnostics;
    std::vector<const SourceFile*> sources;  // The given file first.
  };
  struct Options {
    std::string_view echo;              // See `Checker::check_modules`.
    check::Symbols* symbols = nullptr;  // If set, what could be parsed is checked whatever is in doubt.
  };

  Workspace();

  /// Checks a file that sees all those accepted so far.
  Result check(const SourceFile& source, Options options);
  /// Accepts the file that was checked last, and its imports.
  void accept();
  /// See `complete_source`.
  std::vector<Symbol> complete(const std::string& path, std::string_view text, std::size_t offset);
  std::vector<Diagnostic> check_library();

 private:
  /// The files loaded so far, by their canonical paths. Null while a file's own imports are being loaded.
  using Loaded = std::map<std::string, const check::Module*>;

  struct Loading {
    Loaded loaded;
    std::vector<check::Module*> modules;  // The new ones, in the order in which they run.
    std::vector<const SourceFile*> sources;
    int depth = 0;
    std::unordered_set<std::string_view> doubtful_names;
    bool all_is_doubtful = false;  // A file could not be read, or its statements could not be told apart.

    void gather_doubts(const ast::Node& node);
  };

  Result attempt(const SourceFile& source, Options options, check::Foresight& foresight);
  const check::Module& load(SourceFile source, const check::Module* previous, Loading& loading);
  const check::Module* load_import(const ast::Node& import, Loading& loading);

  std::deque<SourceFile> sources_;
  ast::Arena arena_;
  check::Checker checker_;
  Loaded accepted_files_;
  Loaded latest_files_;
  const check::Module* accepted_ = nullptr;
  const check::Module* latest_ = nullptr;
};

}  // namespace pipec
