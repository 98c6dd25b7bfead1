#include <gtest/gtest.h>

#include <filesystem>

#include "compiler/support/files.h"
#include "compiler/syntax/parser.h"
#include "compiler/tools/formatter.h"
#include "compiler/tools/library_reference.h"

namespace pipec {
namespace {

std::vector<SourceFile> all_programs() {
  std::vector<SourceFile> files;
  for (const char* folder : {"/stdlib", "/examples", "/tests/golden"}) {
    for (const std::filesystem::path& path :
         std::filesystem::recursive_directory_iterator(PIPE_ROOT + std::string(folder))) {
      if (path.extension() == ".pipe") files.push_back(make_source(path, read_source_bytes(path).value()));
    }
  }
  return files;
}

std::string tree_of(const SourceFile& file) {
  ast::Arena arena;
  Diagnostics diagnostics;
  return ast::print(syntax::parse(file, arena, diagnostics));
}

TEST(Formatter, KeepsTheMeaningAndIsIdempotent) {
  for (const SourceFile& file : all_programs()) {
    const auto once = format_source(file);
    if (!once) continue;  // It is a test of syntax errors.
    const SourceFile formatted = make_source(file.path, *once);
    EXPECT_EQ(tree_of(formatted), tree_of(file)) << file.path;
    EXPECT_EQ(format_source(formatted).value_or(""), *once) << file.path;
  }
}

TEST(LibraryReference, IsCurrent) {
  EXPECT_TRUE(read_source_bytes(PIPE_ROOT "/docs/library.md") == library_reference())
      << "run `./dev build library_reference`";
}

}  // namespace
}  // namespace pipec
