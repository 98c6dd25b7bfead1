#include "runtime/values/utf8.h"

#include <algorithm>
#include <bit>

#include "runtime/values/byte_search.h"
#include "runtime/values/character_block.h"
#include "runtime/values/hashing.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

/// Calls `visit(offset, block)` until it gives false. Reads nothing past the text.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_block(std::string_view text, Visit visit) {
  char last_bytes[CharacterBlock::kWidth] = {};
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t left = text.size() - at;
    if (left < sizeof last_bytes) text.copy(last_bytes, left, at);
    const auto block = CharacterBlock::at(left < sizeof last_bytes ? last_bytes : &text[at], left);
    if (!visit(at, block)) return;
    at += block.size;
  }
}

PIPE_VECTORIZED std::size_t find_stray_byte(std::string_view text) {
  std::size_t found = text.size();
  for_each_block(text, [&](std::size_t at, const CharacterBlock& block) {
    if (block.strays != 0) found = at + std::countr_zero(block.strays);
    return block.strays == 0;
  });
  return found;
}

PIPE_VECTORIZED TextPlace skip_blocks(std::string_view padded_text, std::size_t count) {
  TextPlace place = {};
  while (place.bytes < padded_text.size()) {
    const auto block = CharacterBlock::at(&padded_text[place.bytes], padded_text.size() - place.bytes);
    const std::size_t in_block = std::popcount(block.starts);
    if (in_block > count - place.characters)
      return {place.bytes + block.start_of(count - place.characters), count};
    place = {place.bytes + block.size, place.characters + in_block};
  }
  return place;
}

}  // namespace

Character first_character(std::string_view text) {
  constexpr Character kStray = {Character::kInvalid, 1};
  constexpr char32_t kLeastOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < size) return kStray;
  char32_t code_point = lead & (0x7f >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_continuation_byte(text[i])) return kStray;
    code_point = code_point << 6 | (text[i] & 0x3f);
  }
  const bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
  if (code_point < kLeastOfSize[size] || code_point > 0x10ffff || is_surrogate) return kStray;
  return {code_point, size};
}

std::size_t character_start(std::string_view text, std::size_t at) {
  std::size_t lead = at;
  while (lead > 0 && at - lead < 3 && is_continuation_byte(text[lead])) --lead;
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
  return find_stray_byte(text);
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for_each_block(text, [&](std::size_t /*at*/, const CharacterBlock& block) {
    count += std::popcount(block.starts);
    return true;
  });
  return count;
}

TextPlace skip_characters(std::string_view padded_text, std::size_t count) {
  return skip_blocks(padded_text, count);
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
