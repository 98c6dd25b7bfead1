// Writes the library reference to the path given.
#include <fmt/os.h>

#include "compiler/tools/library_reference.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  fmt::output_file(argv[1]).print("{}", pipec::library_reference());
}
