// The natives that are also compiled to bitcode and inlined into row loops.
#include "runtime/abi/value.h"
#include "runtime/values/strings.h"

namespace pipec::rt {
extern "C" {

std::int64_t pipe_string_equal(const String* left, const String* right) {
  return equal(*left, *right) ? 1 : 0;
}

std::int64_t pipe_string_compare(const String* left, const String* right) {
  return compare(*left, *right);
}

void pipe_string_append(String* text, const String* more) {
  append(*text, more->view());
}

}  // extern "C"
}  // namespace pipec::rt
