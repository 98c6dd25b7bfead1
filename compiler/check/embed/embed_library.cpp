// A step of the build: parses the standard library, and writes the C++ that defines `kLibraryArchive`.
//
//   embed_library OUTPUT.cpp stdlib/*.pipe
#include <fmt/format.h>
#include <fmt/os.h>

#include <span>

#include "compiler/support/files.h"
#include "compiler/syntax/archive.h"
#include "compiler/syntax/parser.h"

int main(int argc, char** argv) {
  using namespace pipec;
  const std::span<char*> arguments(argv, argc);
  std::string archive;
  bool is_sound = true;
  for (const char* path : arguments.subspan(2)) {
    const SourceFile file = make_source(path, read_source_bytes(path).value());
    ast::Arena arena;
    Diagnostics diagnostics;
    ast::store(syntax::parse(file, arena, diagnostics), archive);
    fmt::print(stderr, "{}", render(diagnostics.sorted(), false));
    is_sound = is_sound && diagnostics.empty();
  }
  if (!is_sound) return 1;

  fmt::ostream output = fmt::output_file(arguments[1]);
  output.print(
      "#include \"compiler/check/library.h\"\nconstinit const std::string_view pipec::kLibraryArchive{{\"");
  for (const unsigned char byte : archive) output.print("\\{:o}", byte);
  output.print("\", {}}};\n", archive.size());
}
