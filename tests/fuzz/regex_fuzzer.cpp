// The input is a pattern, a line end and a text, on which our matcher must agree with RE2.
#include <algorithm>
#include <cstdlib>

#include "tests/unit/values/regex_oracle.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  const std::string_view pattern = input.substr(0, input.find('\n'));
  auto oracle = pipec::rt::RegexOracle::of(pattern);
  if (oracle && !oracle->agrees_on(input.substr(std::min(pattern.size() + 1, size)))) std::abort();
  return 0;
}
