#include "runtime/values/utf8.h"

#include <algorithm>

#include "runtime/values/byte_search.h"
#include "runtime/values/hashing.h"

namespace pipec::rt {

Character first_character(std::string_view text) {
  constexpr Character kStray = {Character::kInvalid, 1};
  constexpr char32_t kLeastOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < size) return kStray;
  char32_t code_point = lead & (0x7f >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return kStray;
    code_point = code_point << 6 | (text[i] & 0x3f);
  }
  const bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
  if (code_point < kLeastOfSize[size] || code_point > 0x10ffff || is_surrogate) return kStray;
  return {code_point, size};
}

std::size_t character_start(std::string_view text, std::size_t at) {
  std::size_t lead = at;
  while (lead > 0 && at - lead < 3 && (text[lead] & 0xc0) == 0x80) --lead;
  return lead < at && lead + first_character(text.substr(lead)).size > at ? lead : at;
}

void append_utf8(std::string& text, char32_t code_point) {
  constexpr unsigned kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  const int followers = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[followers] | code_point >> (6 * followers));
  for (int i = followers - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f));
}

std::size_t ascii_prefix(std::string_view text) {
  std::size_t at = 0;
  for (; at + 32 <= text.size(); at += 32) {
    if (const Word high = range_mask<32>(&text[at], 0x80, 0xff)) return at + __builtin_ctzll(high);
  }
  for (; at + 8 <= text.size(); at += 8) {
    if (const Word high = load_word(&text[at]) & 0x8080808080808080) return at + __builtin_ctzll(high) / 8;
  }
  if (at > 0 && (load_word(&text[text.size() - 8]) & 0x8080808080808080) == 0) return text.size();
  while (at < text.size() && (text[at] & 0x80) == 0) ++at;
  return at;
}

std::size_t valid_utf8_prefix(std::string_view text) {
  std::size_t at = ascii_prefix(text);
  while (at < text.size()) {
    const Character character = first_character(text.substr(at));
    if (character.code_point == Character::kInvalid) break;
    at += character.size;
    at += ascii_prefix(text.substr(at));
  }
  return at;
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  while (true) {
    const std::size_t ascii = ascii_prefix(text);
    if (ascii == text.size()) return count + ascii;
    count += ascii + 1;
    text.remove_prefix(ascii + first_character(text.substr(ascii)).size);
  }
}

std::size_t skip_characters(std::string_view text, std::size_t count) {
  std::size_t at = 0;
  while (true) {
    const std::size_t ascii = ascii_prefix(text.substr(at, count));
    at += ascii;
    if (ascii == count || at == text.size()) return at;
    count -= ascii + 1;
    at += first_character(text.substr(at)).size;
  }
}

std::string quote_for_message(std::string_view text) {
  constexpr int kLongest = 100;
  constexpr std::string_view kEscaped = "\n\r\t\"\\";
  constexpr std::string_view kEscapeLetters = "nrt\"\\";
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string quoted = "\"";
  for (int shown = 0; shown < kLongest && !text.empty(); ++shown) {
    const auto [code_point, size] = first_character(text);
    if (const std::size_t escape = kEscaped.find(text[0]); escape != std::string_view::npos) {
      quoted += {'\\', kEscapeLetters[escape]};
    } else if (code_point < ' ' || code_point == 0x7f || code_point == Character::kInvalid) {
      quoted += {'\\', 'x', kHexDigits[text[0] >> 4 & 15], kHexDigits[text[0] & 15]};
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return quoted + (text.empty() ? "\"" : "\"...");
}

}  // namespace pipec::rt
