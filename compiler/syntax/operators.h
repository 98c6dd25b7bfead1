#pragma once

#include <cstdint>
#include <string_view>

namespace pipec::syntax {

/// Loosest first. Only `??` groups to the right.
enum class Precedence : std::uint8_t {
  kNone,
  kOr,
  kAnd,
  kEquality,
  kOrder,
  kFallback,
  kRange,
  kSum,
  kProduct
};

/// kNone if the symbol is no binary operator.
constexpr Precedence precedence_of(std::string_view symbol) {
  if (symbol == "*" || symbol == "/" || symbol == "%") return Precedence::kProduct;
  if (symbol == "+" || symbol == "-") return Precedence::kSum;
  if (symbol == "..") return Precedence::kRange;
  if (symbol == "??") return Precedence::kFallback;
  if (symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=") return Precedence::kOrder;
  if (symbol == "==" || symbol == "!=") return Precedence::kEquality;
  if (symbol == "&&") return Precedence::kAnd;
  if (symbol == "||") return Precedence::kOr;
  return Precedence::kNone;
}

constexpr bool is_assignment(std::string_view symbol) {
  return symbol == "=" || symbol == "+=" || symbol == "-=" || symbol == "*=" || symbol == "/=";
}

}  // namespace pipec::syntax
