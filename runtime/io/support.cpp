#include "runtime/io/support.h"

namespace pipec::rt {

void fail_with_hint(std::string message, std::string_view hint) {
  JobError error(std::move(message));
  if (!hint.empty()) error.notes.push_back(std::string("hint: ").append(hint));
  throw error;
}

}  // namespace pipec::rt
