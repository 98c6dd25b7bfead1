// Numbers to and from text, against the C library.
#include "tests/unit/values/text_oracles.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace pipec::rt;
  if (!parses_numbers_as_c_does({data, size})) std::abort();
  if (double number = 0;
      parse_float({data, size}, number) && !writes_shortest_numbers(std::bit_cast<Word>(number))) {
    std::abort();
  }
  if (size >= sizeof(Word) && !writes_shortest_numbers(load_word(data))) std::abort();
  return 0;
}
