#include "compiler/check/library.h"

#include "compiler/syntax/archive.h"

namespace pipec {

ast::Nodes library_files() {
  static std::deque<SourceFile> sources;
  static ast::Arena arena;
  static const std::vector<const ast::Node*> kFiles = ast::load(kLibraryArchive, sources, arena);
  return kFiles;
}

}  // namespace pipec
