#include "runtime/io/json/tokens.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <new>

#include "runtime/io/json/escapes.h"

namespace pipec::rt::json {
namespace {

constexpr std::size_t kSmallestCapacity = 4096;
constexpr int kSentinels = 4;

const char* cause_of(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return kNotUtf8;
    case simdjson::UNCLOSED_STRING:
      return "a string is never closed";
    case simdjson::UNESCAPED_CHARS:
      return "a string holds a control character that is not escaped";
    default:
      return simdjson::error_message(error);
  }
}

constexpr int kEndOfText = INT32_MIN / 2;

constexpr std::array<int, 256> kDepthChange = [] {
  std::array<int, 256> change{};
  change['{'] = change['['] = 1;
  change['}'] = change[']'] = -1;
  change['\n'] = change['\r'] = kEndOfText;
  return change;
}();

bool skip_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  text.remove_prefix(count);
  return count > 0;
}

bool skip_char(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

/// What is wrong with a token that should be a string, a number or a word.
const char* scalar_fault(const Document& document, Token token) {
  if (token >= document.end) return "the JSON ends too early";
  if (document.first_byte(token) == '"') {
    return has_valid_escapes(document.quoted(token)) ? nullptr : kBadEscape;
  }
  const std::string_view word = document.source(token, token + 1);
  if (word == "true" || word == "false" || word == "null" || is_number(word)) return nullptr;
  return "expected a JSON value";
}

}  // namespace

Tokenizer::Tokenizer() = default;
Tokenizer::~Tokenizer() = default;

const char* Tokenizer::scan(std::string_view text, Document& document) {
  if (text.size() >= simdjson::SIMDJSON_MAXSIZE_BYTES / 2) return "a JSON value is longer than 2 GiB";
  if (stage_ == nullptr || stage_->capacity() < text.size()) {
    const std::size_t capacity = std::max(kSmallestCapacity, 2 * text.size());
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(capacity, 1, stage_)) {
      throw std::bad_alloc();
    }
  }
  const simdjson::error_code error = stage_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()),
                                                    text.size(), simdjson::stage1_mode::regular);
  if (error != simdjson::SUCCESS && error != simdjson::EMPTY) return cause_of(error);

  std::uint32_t* begin = stage_->structural_indexes.get();
  std::uint32_t* end = begin + (error == simdjson::EMPTY ? 0 : stage_->n_structural_indexes);
  std::fill_n(end, kSentinels, text.size());
  document = {text.data(), begin, end};
  return nullptr;
}

Token skip_value(const Document& document, Token token) {
  int depth = 0;
  do {
    depth += kDepthChange[static_cast<unsigned char>(document.first_byte(token++))];
  } while (depth > 0);
  return depth == 0 ? token : nullptr;
}

Token check_value(const Document& document, Token token, SyntaxError& error) {
  const auto fail = [&](const char* cause) -> Token {
    error = {token, token >= document.end ? "the JSON ends too early" : cause};
    return nullptr;
  };
  std::bitset<kMaxDepth + 1> in_object;
  int depth = 0;
  while (true) {
    if (in_object[depth]) {
      if (document.first_byte(token) != '"') return fail("expected a key in double quotes");
      if (const char* fault = scalar_fault(document, token)) return fail(fault);
      if (document.first_byte(++token) != ':') return fail("expected `:` after the key");
      ++token;
    }
    const char first = document.first_byte(token);
    if (first == '{' || first == '[') {
      if (depth == kMaxDepth) return fail("arrays and objects nest more than 1000 deep");
      in_object[++depth] = first == '{';
      if (document.first_byte(++token) != (first == '{' ? '}' : ']')) continue;
    } else {
      if (const char* fault = scalar_fault(document, token)) return fail(fault);
      ++token;
    }
    while (depth > 0 && document.first_byte(token) == (in_object[depth] ? '}' : ']')) {
      --depth;
      ++token;
    }
    if (depth == 0) return token;
    if (document.first_byte(token) != ',') {
      return fail(in_object[depth] ? "expected `,` or `}`" : "expected `,` or `]`");
    }
    ++token;
  }
}

bool is_number(std::string_view text) {
  if (text == "NaN") return true;
  skip_char(text, '-');
  if (text == "Infinity") return true;
  if (!skip_char(text, '0') && !skip_digits(text)) return false;
  if (skip_char(text, '.') && !skip_digits(text)) return false;
  if (skip_char(text, 'e') || skip_char(text, 'E')) {
    if (!skip_char(text, '+')) skip_char(text, '-');
    if (!skip_digits(text)) return false;
  }
  return text.empty();
}

}  // namespace pipec::rt::json
