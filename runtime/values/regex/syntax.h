// The common part of RE2's syntax. Anything else, mistakes included, is left to RE2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/values/regex/character_set.h"

namespace pipec::rt::regex {

/// What a byte that is not valid UTF-8 is matched as.
inline constexpr char32_t kReplacementCharacter = 0xfffd;
inline constexpr int kUnbounded = INT32_MAX;

/// What `\w` matches.
inline bool is_word_character(char32_t c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

enum class Boundary : std::uint8_t { kTextStart, kTextEnd, kLineStart, kLineEnd, kWord };

struct Node {
  enum class Kind : std::uint8_t { kLiteral, kSet, kBoundary, kSequence, kChoice, kRepeat, kGroup };

  Kind kind;
  std::string literal;
  CharacterSet set;
  Boundary boundary;
  std::vector<Node> parts;
  int least = 1;  // These three are of a repeat.
  int most = 1;
  bool is_lazy = false;
  int group = 0;
};

struct Syntax {
  Node root;
  int group_count;
};

/// Whatever this takes, RE2 takes too, with the same meaning.
std::optional<Syntax> parse(std::string_view pattern);

}  // namespace pipec::rt::regex
