#include "runtime/io/support.h"

#include <fmt/format.h>

#include <algorithm>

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

std::vector<Word> row_of(const Type* type, ColumnBatch batch, std::size_t row) {
  std::vector<Word> words(type->words);
  for (std::size_t i = 0; i < type->leaves.size(); ++i) {
    const Type::Leaf& leaf = type->leaves[i];
    std::copy_n(batch.leaves[i] + row * leaf.type->words, leaf.type->words, words.data() + leaf.offset);
  }
  return words;
}

}  // namespace pipec::rt
