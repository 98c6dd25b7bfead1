#include "runtime/io/support.h"

#include <fmt/format.h>

#include "runtime/values/utf8.h"

namespace pipec::rt {

void fail_with_hint(std::string message, std::string_view hint) {
  JobError error(std::move(message));
  if (!hint.empty()) error.notes.push_back(std::string("hint: ").append(hint));
  throw error;
}

std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t kMostCharacters = 200;
  std::string quoted = "`";
  for (std::size_t count = 0; !text.empty() && count < kMostCharacters; ++count) {
    const auto [code, size] = first_character(text);
    if (code == '\n' || code == '\r' || code == '\t') {
      quoted += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (code == Character::kInvalid || code < ' ' || (code >= 0x7f && code < 0xa0)) {
      for (const char byte : text.substr(0, size))
        quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return quoted + (text.empty() ? "`" : "`...");
}

}  // namespace pipec::rt
