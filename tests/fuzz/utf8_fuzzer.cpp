// The input is text, valid or not. Counting its characters by vectors must agree with decoding them.
#include "tests/unit/values/text_oracles.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!pipec::rt::counts_characters_as_decoding_does({data, size})) std::abort();
  return 0;
}
