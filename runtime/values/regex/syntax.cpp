#include "runtime/values/regex/syntax.h"

#include <algorithm>
#include <charconv>

#include "runtime/values/utf8.h"

namespace pipec::rt::regex {
namespace {

constexpr std::size_t kLongestPattern = 10'000;
constexpr int kDeepestNesting = 50;
constexpr int kMostRepeats = 1000;  // RE2's limit, which holds for the product of nested counts.

/// Ends parsing at syntax that is wrong, or that only RE2 has.
struct Unsupported {};

void require(bool condition) {
  if (!condition) throw Unsupported{};
}

/// From the first and last member of each range.
CharacterSet set_of(std::string_view ends) {
  CharacterSet set;
  for (; !ends.empty(); ends.remove_prefix(2)) set.add(ends[0], ends[1]);
  return set;
}

int repeat_product(const Node& node) {
  int inner = 1;
  for (const Node& part : node.parts) inner = std::max(inner, repeat_product(part));
  return inner * std::max(node.most == kUnbounded ? node.least : node.most, 1);
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : rest_(pattern) {}

  Syntax whole() {
    Node root = choice();
    require(rest_.empty());
    return {std::move(root), group_count_};
  }

 private:
  struct Flags {
    bool ignores_case = false;
    bool is_multiline = false;
    bool dot_takes_newline = false;
  };

  Node choice() {
    Node node{.kind = Node::Kind::kChoice};
    do {
      node.parts.push_back(sequence());
    } while (skip("|"));
    return node.parts.size() == 1 ? std::move(node.parts[0]) : std::move(node);
  }

  Node sequence() {
    Node node{.kind = Node::Kind::kSequence};
    while (!rest_.empty() && !at("|") && !at(")")) {
      if (flags_then(")")) continue;
      Node part = repeated(atom());
      const bool follows_literal = !node.parts.empty() && node.parts.back().kind == Node::Kind::kLiteral;
      if (follows_literal && part.kind == Node::Kind::kLiteral) {
        node.parts.back().literal += part.literal;
      } else {
        node.parts.push_back(std::move(part));
      }
    }
    return node.parts.size() == 1 ? std::move(node.parts[0]) : std::move(node);
  }

  Node repeated(Node part) {
    Node node{.kind = Node::Kind::kRepeat};
    if (at("*") || at("+") || at("?")) {
      node.least = at("+") ? 1 : 0;
      node.most = at("?") ? 1 : kUnbounded;
      rest_.remove_prefix(1);
    } else if (at_count() && skip("{")) {
      node.least = count();
      node.most = !skip(",") ? node.least : at("}") ? kUnbounded : count();
      require(skip("}") && node.least <= node.most);
    } else {
      return part;
    }
    node.is_lazy = skip("?");
    node.parts.push_back(std::move(part));
    require(repeat_product(node) <= kMostRepeats);
    return node;
  }

  /// Any other `{` stands for itself.
  bool at_count() const { return rest_.size() > 1 && at("{") && rest_[1] >= '0' && rest_[1] <= '9'; }

  int count() {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    require(error == std::errc() && number <= kMostRepeats && (rest_[0] != '0' || end == rest_.begin() + 1));
    rest_ = {end, rest_.end()};
    return static_cast<int>(number);
  }

  Node atom() {
    require(!at("*") && !at("+") && !at("?") && !at_count());
    if (at("(")) return group();
    if (skip("[")) return set(bracketed());
    if (skip(".")) return set(folded(flags_.dot_takes_newline ? CharacterSet() : set_of("\n\n"), true));
    if (skip("^")) return boundary(flags_.is_multiline ? Boundary::kLineStart : Boundary::kTextStart);
    if (skip("$")) return boundary(flags_.is_multiline ? Boundary::kLineEnd : Boundary::kTextEnd);
    if (skip("\\A")) return boundary(Boundary::kTextStart);
    if (skip("\\z")) return boundary(Boundary::kTextEnd);
    if (skip("\\b")) return boundary(Boundary::kWord);
    if (CharacterSet members; perl_class(members)) return set(std::move(members));
    return literal(character());
  }

  Node literal(char32_t code_point) const {
    const bool may_have_cases = code_point >= 0x80 || (is_word_character(code_point) && code_point > '9');
    if ((flags_.ignores_case && may_have_cases) || code_point == kReplacementCharacter) {
      CharacterSet members;
      members.add(code_point, code_point);
      return set(folded(std::move(members), false));
    }
    Node node{.kind = Node::Kind::kLiteral};
    append_utf8(node.literal, code_point);
    return node;
  }

  static Node set(CharacterSet members) { return {.kind = Node::Kind::kSet, .set = std::move(members)}; }
  static Node boundary(Boundary kind) { return {.kind = Node::Kind::kBoundary, .boundary = kind}; }

  Node group() {
    require(++depth_ <= kDeepestNesting);
    const Flags outer = flags_;
    const bool captures = !flags_then(":");
    if (captures && (skip("(?P<") || skip("(?<"))) {
      group_name();
    } else if (captures) {
      skip("(");
    }
    Node node{.kind = Node::Kind::kGroup, .group = captures ? ++group_count_ : 0};
    node.parts.push_back(choice());
    require(skip(")"));
    flags_ = outer;
    --depth_;
    return captures ? std::move(node) : std::move(node.parts[0]);
  }

  void group_name() {
    const std::string_view name = rest_.substr(0, rest_.find('>'));
    require(!name.empty() && std::ranges::all_of(name, is_word_character) &&
            std::ranges::count(names_, name) == 0);
    names_.push_back(name);
    rest_.remove_prefix(name.size());
    require(skip(">"));
  }

  /// Takes `(?`, flags and `closer`, if they are next.
  bool flags_then(std::string_view closer) {
    const std::size_t end = at("(?") ? rest_.find_first_not_of("ims", 2) : std::string_view::npos;
    if (end == std::string_view::npos || !rest_.substr(end).starts_with(closer)) return false;
    const std::string_view letters = rest_.substr(0, end);
    flags_.ignores_case |= letters.contains('i');
    flags_.is_multiline |= letters.contains('m');
    flags_.dot_takes_newline |= letters.contains('s');
    rest_.remove_prefix(end + 1);
    return true;
  }

  CharacterSet bracketed() {
    const bool is_negated = skip("^");
    CharacterSet members;
    do {
      require(!at("[:"));
      if (perl_class(members)) continue;
      const char32_t low = character();
      const char32_t high = !at("-]") && skip("-") ? character() : low;
      require(low <= high);
      CharacterSet range;
      range.add(low, high);
      members.add(folded(std::move(range), false));
    } while (!skip("]"));
    if (is_negated) members.negate();
    return members;
  }

  /// Adds `\d`, `\s`, `\w` or the opposite of one, if it is next.
  bool perl_class(CharacterSet& members) {
    if (rest_.size() < 2 || !at("\\") || !std::string_view("dswDSW").contains(rest_[1])) return false;
    const char lower = static_cast<char>(rest_[1] | 0x20);
    members.add(folded(set_of(lower == 'd'   ? "09"
                              : lower == 's' ? "\t\n\f\r  "
                                             : "09AZ__az"),
                       rest_[1] != lower));
    rest_.remove_prefix(2);
    return true;
  }

  CharacterSet folded(CharacterSet members, bool is_negated) const {
    require(!flags_.ignores_case || members.fold_case());
    if (is_negated) members.negate();
    return members;
  }

  char32_t character() {
    constexpr std::string_view kEscapeLetters = "aftnrv";
    constexpr std::string_view kEscaped = "\a\f\t\n\r\v";
    const bool is_escaped = skip("\\");
    require(!rest_.empty());
    const auto [code_point, size] = first_character(rest_);
    const std::size_t escape = kEscapeLetters.find(rest_[0]);
    require(code_point != Character::kInvalid);
    rest_.remove_prefix(size);
    if (!is_escaped) return code_point;
    if (escape != std::string_view::npos) return kEscaped[escape];
    require(code_point < 0x80 && !is_word_character(code_point));
    return code_point;
  }

  bool at(std::string_view text) const { return rest_.starts_with(text); }

  bool skip(std::string_view text) {
    if (!at(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view rest_;
  Flags flags_;
  int group_count_ = 0;
  int depth_ = 0;
  std::vector<std::string_view> names_;
};

}  // namespace

std::optional<Syntax> parse(std::string_view pattern) {
  if (pattern.size() > kLongestPattern) return std::nullopt;
  try {
    return Parser(pattern).whole();
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace pipec::rt::regex
