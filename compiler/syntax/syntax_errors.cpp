#include "compiler/syntax/syntax_errors.h"

#include <fmt/format.h>

#include "compiler/support/unicode.h"

namespace pipec::syntax {
namespace {

struct Habit {
  std::string_view spelling;
  std::string_view hint;
};

constexpr std::string_view kLambdaHint = "a lambda is written `x => x + 1`, or `(a, b) => a + b`";
constexpr std::string_view kFunctionHint = "a function is written `fn name(x: Int): Int = x + 1`";
constexpr std::string_view kLetHint =
    "write `let x = 1`, or `var x = 1` for a name that is assigned to again";
constexpr std::string_view kRecordHint = "declare a record: `record Sale { price: Int, town: String }`";

/// Words that are names in Pipe, so that the error comes at the token after them.
constexpr Habit kWordsBefore[] = {
    {"val", kLetHint},
    {"const", kLetHint},
    {"final", kLetHint},
    {"mut", "write `var x = 1` for a name that is assigned to again"},
    {"def", kFunctionHint},
    {"fun", kFunctionHint},
    {"func", kFunctionHint},
    {"function", kFunctionHint},
    {"lambda", kLambdaHint},
    {"class", kRecordHint},
    {"struct", kRecordHint},
    {"new", "a record is made without `new`: `Sale(1, \"Hull\")`"},
    {"not", "write `!` for `not`"},
    {"elif", "write `else if`"},
    {"case", "a lambda takes a tuple apart as `(k, v) => ...`, and an arm of `match` is `pattern => value`"},
    {"from", "the library needs no import; for a file of your own, write `import \"lib/parse.pipe\"`"},
    {"throw", "stop the job with `fail(message)`"},
    {"raise", "stop the job with `fail(message)`"},
    {"try", "Pipe has no exceptions; functions such as `toIntOption` give None where they cannot succeed"},
};

/// Tokens at which the error comes.
constexpr Habit kTokensFound[] = {
    {"and", "write `&&` for `and`"},
    {"or", "write `||` for `or`"},
    {"elif", "write `else if`"},
    {"is", "compare with `==`, or test an Option with `isNone()`"},
    {"as", "convert with a function, such as `toInt()`, `toFloat()` or `toString()`"},
    {"to", "a range is written `0..n`, and leaves out `n`"},
    {"until", "a range is written `0..n`"},
    {"in", "to test for a member, write `items.contains(x)`"},
    {"for", "in place of a comprehension, write `items.filter(x => ...).map(x => ...)`"},
    {"match", "`match` comes first: `match value { Some(x) => x, None => 0 }`"},
    {"->", "a lambda is written `x => y`, a pair `(x, y)`, and a result type `fn f(x: Int): Int`"},
    {"**", "write `pow(x, y)`"},
    {"^", "write `pow(x, y)` for a power, or `bitXor(a, b)`"},
    {"&", "write `&&` for conditions, or `bitAnd(a, b)`"},
    {"|", "write `||` for conditions, or `bitOr(a, b)`; each pattern needs an arm of its own"},
    {"===", "compare with `==`"},
    {"%=", "write `x = x % n`"},
    {"::", "join Lists with `+`, as in `[x] + rest`; in place of a method reference, write a lambda"},
    {"?", "choose a value with `if condition { a } else { b }`"},
    {"#", "a comment starts with `//`"},
    {"\\", "a line goes on by itself inside brackets, after an operator, or when the next starts with `.`"},
};

template <std::size_t N>
std::string_view find_hint(const Habit (&habits)[N], const Token& token) {
  for (const Habit& habit : habits) {
    if (habit.spelling == token.text) return habit.hint;
  }
  return "";
}

/// The tokens around an error, without the token pass's markers.
class Surroundings {
 public:
  Surroundings(std::span<const Token> tokens, std::size_t found) : tokens_(tokens), found_(found) {
    if (tokens_[found_].kind == TokenKind::kArrowAhead) ++found_;
  }

  [[nodiscard]] const Token& found() const { return tokens_[found_]; }
  [[nodiscard]] const Token& next() const { return tokens_[std::min(found_ + 1, tokens_.size() - 1)]; }
  /// Past the start of the file, the end-of-file token.
  [[nodiscard]] const Token& before(std::size_t distance = 1) const {
    for (std::size_t i = found_; i-- > 0;) {
      if (tokens_[i].kind != TokenKind::kArrowAhead && --distance == 0) return tokens_[i];
    }
    return tokens_.back();
  }

  /// The token before the error, or before the brackets that end there: the `case` of `case (k, v) =>`.
  [[nodiscard]] const Token& word_before() const {
    if (!before().is(")") || !found().is("=>")) return before();
    std::size_t opener = found_ - 2;
    while (tokens_[opener].depth > found().depth) --opener;
    return opener > 0 ? tokens_[opener - 1] : before();
  }

 private:
  std::span<const Token> tokens_;
  std::size_t found_;
};

std::string_view hint_for_shape(const Surroundings& at, std::string_view expected) {
  const Token& found = at.found();
  const Token& before = at.before();
  const bool touches = before.span.end == found.span.begin;
  if (found.text.starts_with('\'')) return "strings are written in double quotes";
  if (found.kind == TokenKind::kOpenString && touches && before.kind == TokenKind::kName) {
    return "every string may hold expressions, with no prefix: \"n = ${n}\"";
  }
  if (touches && found.is("+") && before.is("+")) return "write `n += 1` to count, and `+` to join Lists";
  if (touches && (found.is("<") || found.is(">")) && before.text == found.text)
    return "write `shiftLeft(x, n)` or `shiftRight(x, n)`";
  if (found.is("<") && at.next().is("-")) return "a loop is written `for x in items { ... }`";
  if (found.is("<") && before.kind == TokenKind::kName)
    return "type arguments go in square brackets: `List[Int]`";
  if (found.kind == TokenKind::kNumber && before.is("."))
    return "the parts of a tuple are `._1`, `._2` and so on";
  if (found.is(".") && at.next().kind == TokenKind::kNumber)
    return "a Float starts with a digit, as in `0.5`";
  if (before.is(".") && at.before(2).kind == TokenKind::kNumber)
    return "a Float has digits after its point, as in `1.0`";
  if (before.is("import"))
    return "the library needs no import; for a file of your own, write `import \"lib/parse.pipe\"`";
  if (found.is("{") && at.before(2).is(".")) return "arguments go in parentheses: `rows.map(x => x + 1)`";
  if (found.is("in") && expected == "`,` or `)`" && at.before(3).is("for"))
    return "a loop is written `for x in items { ... }`";
  if (expected == "`{`") {
    return found.kind == TokenKind::kEnd ? "the `{` must stand on this line"
                                         : "the body goes in braces: `if x > 0 { x } else { 0 }`";
  }
  if (expected == "a type" && found.kind == TokenKind::kName && at.next().is("=>"))
    return "a function type has parentheses: `(Int) => Int`";
  if (expected == "`:` and a type") return "parameters and fields need their types: `name: String`";
  if (expected == "`=` and a value")
    return "a name gets its value where it is declared; one that may be missing starts as `None`";
  if (found.is(":") && expected == "`]`")
    return "take a part with `slice(start, end)` or `substring(start, end)`";
  if (found.is(":") && expected == "`,` or `)`") return "a named argument is written `name = value`";
  if (found.is(":") && at.before().kind == TokenKind::kCloseString)
    return "make a Map from pairs: `[(\"a\", 1)].toMap()`";
  if (found.kind == TokenKind::kKeyword && (expected == "a name" || expected == "a pattern")) {
    return "this is a keyword; choose another name, or put it in backquotes";
  }
  if (before.kind == TokenKind::kEnd && before.text.empty() && expected == "an expression" &&
      continues_after(found)) {
    return "to go on over two lines, put the operator at the end of the first";
  }
  return "";
}

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::kEnd:
      return token.text.empty() ? "the end of the line" : "`;`";
    case TokenKind::kEndOfFile:
      return "the end of the file";
    case TokenKind::kOpenString:
    case TokenKind::kRawString:
      return "a string";
    default:
      break;
  }
  if (token.text.size() > 1 && token.text.starts_with('\'')) return "text in single quotes";
  const Character first = first_character(token.text);
  return first.is_unprintable() ? fmt::format("the character U+{:04X}", first.code_point)
                                : fmt::format("`{}`", token.text);
}

}  // namespace

void report_unexpected(std::span<const Token> tokens, std::size_t found, std::string_view expected,
                       Diagnostics& diagnostics) {
  const Surroundings at(tokens, found);
  const Token& word = at.word_before();
  if (const std::string_view hint = find_hint(kWordsBefore, word); !hint.empty() && !at.before(2).is(".")) {
    const bool is_case_class = at.found().text == "class";
    diagnostics.error(word.span, fmt::format("Pipe has no `{}`", word.text))
        .hint(std::string(is_case_class ? kRecordHint : hint));
    return;
  }
  std::string_view hint = at.found().kind != TokenKind::kKeyword ? find_hint(kTokensFound, at.found()) : "";
  if (hint.empty()) hint = hint_for_shape(at, expected);
  if (hint.empty()) hint = find_hint(kTokensFound, at.found());
  diagnostics.error(at.found().span, fmt::format("expected {}, found {}", expected, describe(at.found())))
      .hint(std::string(hint));
}

}  // namespace pipec::syntax
