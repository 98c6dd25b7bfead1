#include "runtime/io/support.h"

namespace pipec::rt {

void fail_with_hint(std::string message, std::string_view hint) {
  JobError error(std::move(message));
  if (!hint.empty()) error.notes.push_back(std::string("hint: ").append(hint));
  throw error;
}

std::string pack_texts(const std::vector<std::string>& texts) {
  std::string packed;
  for (const std::string& text : texts) packed.append(text).push_back('\0');
  return packed;
}

std::vector<std::string> unpack_texts(std::string_view packed) {
  std::vector<std::string> texts;
  for (std::size_t end = 0; (end = packed.find('\0')) != std::string_view::npos; packed.remove_prefix(end + 1)) {
    texts.emplace_back(packed.substr(0, end));
  }
  return texts;
}

}  // namespace pipec::rt
