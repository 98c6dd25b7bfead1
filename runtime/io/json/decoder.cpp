// A function here gives null as soon as anything is wrong. Only `explain` works out whether the syntax was at
// fault.
#include "runtime/io/json/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/io/coercions.h"
#include "runtime/io/json/escapes.h"
#include "runtime/io/support.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/lists.h"
#include "runtime/values/number_text.h"
#include "runtime/values/utf8.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::json {
namespace {

using Action = Step::Action;

constexpr std::size_t kRoomWords = 256;

/// Whether a value can end just before this byte.
bool ends_value(char c) {
  return c == ',' || (c | 0x20) == '}' || is_space(c);
}

bool is_word(const char* text, std::string_view word) {
  return std::memcmp(text, word.data(), word.size()) == 0 && ends_value(text[word.size()]);
}

bool has_backslash(std::string_view text) {
  if (text.size() < 16) return (byte_mask<16>(text.data(), '\\') & ((1U << text.size()) - 1)) != 0;
  return find_byte(text.begin(), text.end(), '\\') != text.end();
}

void store(Word* out, String text) {
  std::memcpy(out, &text, sizeof text);
}

}  // namespace

Decoder::Decoder(Step plan, Skipped skipped) : plan_(std::move(plan)), skipped_(skipped) {}
Decoder::~Decoder() = default;

[[gnu::always_inline]] inline Token Decoder::skip(Token token) {
  const char first = document_.first_byte(token);
  if (skipped_ == Skipped::kUnchecked) {
    if (first == '"' || (first >= '-' && first <= '9')) return token + 1;
    if (first == '{' || first == '[') return skip_value(document_, token);
  }
  SyntaxError error;
  return check_value(document_, token, error);
}

[[gnu::always_inline]] inline Token Decoder::integer(const Step& step, Token token, Word* out) {
  const char* text = document_.at(token);
  const std::size_t size = token[1] - token[0];
  std::int64_t number = 0;
  if (size - 1 >= 16 || (text[0] == '0' && size > 1) ||
      !digits::combine(load_word(text) ^ digits::kZeros, load_word(text + 8) ^ digits::kZeros, size,
                       number)) {
    return unusual_integer(step, token, out);
  }
  *out = number;
  return token + 1;
}

[[gnu::always_inline]] inline Token Decoder::boolean(const Step& step, Token token, Word* out) {
  // Which of the two it is cannot be predicted, so nothing branches on that.
  const char* text = document_.at(token);
  const bool is_false = text[0] == 'f';
  if (!is_word(text + is_false, {&"truealse"[4 * is_false], 4})) return misfit(step, token);
  *out = !is_false;
  return token + 1;
}

[[gnu::always_inline]] inline Token Decoder::string(const Step& step, Token token, Word* out) {
  if (document_.first_byte(token) != '"') return unusual_string(step, token, out);
  const std::string_view text = document_.quoted(token);
  if (has_backslash(text)) return unusual_string(step, token, out);
  store(out, String::borrow(text.data(), text.size()));
  return token + 1;
}

[[gnu::always_inline]] inline Token Decoder::value(Step& step, Token token, Word* out) {
  // The commonest actions come first, since the processor predicts these tests better than a jump table.
  if (step.action == Action::kSkip) return skip(token);
  if (step.action == Action::kInt) return integer(step, token, out);
  if (step.action == Action::kString) return string(step, token, out);
  if (step.action == Action::kRecord) return record(step, token, out);
  switch (step.action) {
    case Action::kFloat:
      return real(step, token, out);
    case Action::kBool:
      return boolean(step, token, out);
    case Action::kTime:
      return time(step, token, out);
    case Action::kOption:
      return option(step, token, out);
    case Action::kTuple:
      return tuple(step, token, out);
    case Action::kList:
      return list(step, token, out);
    default:
      return map(step, token, out);
  }
}

[[gnu::noinline]] Token Decoder::unusual_integer(const Step& step, Token token, Word* out) {
  if (token >= document_.end) return nullptr;
  const std::string_view text = document_.source(token, token + 1);
  std::int64_t number = 0;
  if (!is_number(text) ||
      !(parse_short_int(load_word(text.data()), load_word(text.data() + 8), text.size(), number) ||
        parse_whole_decimal(text, number))) {
    return misfit(step, token);
  }
  *out = number;
  return token + 1;
}

Token Decoder::real(const Step& step, Token token, Word* out) {
  if (token >= document_.end) return nullptr;
  std::string_view text = document_.source(token, token + 1);
  double number = 0;
  const char* digits = text.data() + (text[0] == '-');
  const bool starts_well = digits[0] == '0' ? digits[1] == '.' : digits[0] >= '1' && digits[0] <= '9';
  if (!starts_well ||
      !parse_short_float(load_word(text.data()), load_word(text.data() + 8), text.size(), number)) {
    if (text == R"("NaN")" || text == R"("Infinity")" || text == R"("-Infinity")")
      text = document_.quoted(token);
    if (!is_number(text) || !parse_float(text, number)) return misfit(step, token);
  }
  *out = std::bit_cast<Word>(number);
  return token + 1;
}

[[gnu::noinline]] Token Decoder::unusual_string(const Step& step, Token token, Word* out) {
  if (document_.first_byte(token) == '"') {
    const std::string_view quoted = document_.quoted(token);
    char* begin = arena_.bytes(quoted.size());
    const char* end = unescape(quoted, begin);
    if (end == nullptr) return nullptr;
    store(out, String::borrow(begin, end - begin));
    return token + 1;
  }
  SyntaxError error;
  const Token after = check_value(document_, token, error);
  if (after == nullptr) return nullptr;
  const std::string_view source = document_.source(token, after);
  if (source == "null") return misfit(step, token);
  store(out, String::borrow(source.data(), source.size()));
  return after;
}

Token Decoder::time(const Step& step, Token token, Word* out) {
  Word text[2];
  if (document_.first_byte(token) != '"') return misfit(step, token);
  if (string(step, token, text) == nullptr) return nullptr;
  return parse_time_as(step.type->kind, as_string(text).view(), *out) ? token + 1 : misfit(step, token);
}

Token Decoder::option(Step& step, Token token, Word* out) {
  Step& payload = step.parts[0];
  const char* text = document_.at(token);
  const bool holds_option = payload.action == Action::kOption;
  if (is_word(text, "null") ||
      (text[0] == '"' && text[1] == '"' && payload.action != Action::kString && !holds_option)) {
    if (out[0] != 0) std::fill_n(out, step.type->words, 0);  // The key came twice.
    return token + 1;
  }
  out[0] = 1;
  if (holds_option && std::string_view(text, kSomeOfNone.size()) == kSomeOfNone) {
    token = option(payload, token + 3, out + 1);
    return token != nullptr && document_.first_byte(token) == '}' ? token + 1 : nullptr;
  }
  return value(payload, token, out + 1);
}

[[gnu::always_inline]] inline bool Decoder::is_at(const Member& member, Token token) const {
  using Bytes [[clang::ext_vector_type(Member::kHeadBytes)]] = char;
  using Bits [[clang::ext_vector_type(Member::kHeadBytes)]] = bool;
  Bytes text;
  std::memcpy(&text, document_.at(token), sizeof text);
  const auto same =
      std::bit_cast<std::uint16_t>(__builtin_convertvector(text == std::bit_cast<Bytes>(member.head), Bits));
  if ((member.head_bits & ~std::uint32_t{same}) != 0) return false;
  if (!member.is_long) return true;
  const std::string_view rest(document_.at(token), *document_.end - *token);
  return rest.starts_with(member.spelling);
}

/// The member that starts at `token`, when it is not the one that was expected.
[[gnu::noinline]] Member* Decoder::identify(Step& record, Member& previous, Token token) {
  Member* member = previous.other;
  if (!is_at(*member, token)) {
    if (document_.first_byte(token) != (&previous == &record.start ? '{' : ',') ||
        document_.first_byte(token + 1) != '"' || document_.first_byte(token + 2) != ':') {
      return nullptr;
    }
    const std::string_view spelling(document_.at(token), document_.at(token + 2) + 1);
    member = record.find_member(spelling);
    if (member == nullptr) {
      Word key[2];
      if (string(record, token + 1, key) == nullptr) return nullptr;
      member = &record.member(spelling, as_string(key).view());
    }
  }
  previous.other = std::exchange(previous.next, member);
  return member;
}

Token Decoder::record(Step& step, Token token, Word* out) {
  if (document_.first_byte(token) != '{') return misfit(step, token);
  const Token first = token;
  const std::uint64_t object = ++step.objects;
  if (document_.first_byte(token + 1) == '}') {
    ++token;
  } else {
    Member* member = &step.start;
    do {
      member = is_at(*member->next, token) ? member->next : identify(step, *member, token);
      if (member == nullptr) return nullptr;
      Step& field = member->is_loose && member->step->seen_in == object ? step.parts.back() : *member->step;
      field.seen_in = object;
      token = value(field, token + 3, out + field.offset);
      if (token == nullptr) return nullptr;
    } while (document_.first_byte(token) != '}');
  }
  for (const Step* field : step.required) {
    if (field->seen_in != object) return misfit(*field, first, true);
  }
  return token + 1;
}

Token Decoder::tuple(Step& step, Token token, Word* out) {
  const Token first = token;
  char separator = '[';
  for (Step& part : step.parts) {
    if (document_.first_byte(token) != std::exchange(separator, ',') ||
        document_.first_byte(token + 1) == ']') {
      return misfit(step, first);
    }
    token = value(part, token + 1, out + part.offset);
    if (token == nullptr) return nullptr;
  }
  if (step.parts.empty() && document_.first_byte(token++) != '[') return misfit(step, first);
  return document_.first_byte(token) == ']' ? token + 1 : misfit(step, first);
}

/// Moves the items so far to where `more` words fit after them.
[[gnu::noinline]] Word* Decoder::make_room(Step& step, const Word* items, std::size_t words,
                                           std::size_t more) {
  if (step.room_end == nullptr) steps_with_room_.push_back(&step);
  // A short text, as `parseJson` often has, cannot fill the usual room.
  const std::size_t most_needed = (document_.end - document_.begin) * more;
  const std::size_t size = std::max(std::min(kRoomWords, most_needed), 2 * (words + more));
  Word* room = arena_.zeroed_words(size);
  std::copy_n(items, words, room);
  step.room_end = room + size;
  return room;
}

Token Decoder::list(Step& step, Token token, Word* out) {
  if (document_.first_byte(token) != '[') return misfit(step, token);
  Step& item = step.parts[0];
  const std::ptrdiff_t item_words = item.type->words;
  Word* items = step.room;
  Word* cursor = std::exchange(step.room, step.room_end);  // A failure leaves the room spoilt.
  std::size_t length = 0;
  if (document_.first_byte(token + 1) == ']') {
    ++token;
  } else {
    do {
      if (step.room_end - cursor <= item_words) {
        items = make_room(step, items, length * item_words, item_words);
        cursor = items + length * item_words;
        step.room = step.room_end;
      }
      token = value(item, token + 1, cursor);
      if (token == nullptr) return nullptr;
      cursor += item_words;
      ++length;
    } while (document_.first_byte(token) == ',');
    if (document_.first_byte(token) != ']') return nullptr;
  }
  step.room = cursor;
  as_list(out) = borrow_list(items, length);
  if (step.type->kind == Kind::kSet) build_map(step.type, items, length, arena_, out);
  return token + 1;
}

Token Decoder::map_key(Step& step, Token token, Word* out) {
  if (is_text_key(step.type)) return value(step, token, out);
  Word text[2];
  if (string(step, token, text) == nullptr) return nullptr;
  auto known = std::ranges::find(key_decoders_, step.type, [](const auto& entry) { return entry.first; });
  if (known == key_decoders_.end()) {
    known = key_decoders_.emplace(known, step.type, std::make_unique<Decoder>(step.type));
  }
  return known->second->decode_whole(as_string(text).view(), out) ? token + 1 : misfit(step, token);
}

Token Decoder::map(Step& step, Token token, Word* out) {
  if (document_.first_byte(token) != '{') return misfit(step, token);
  Step& key = step.parts[0];
  Step& item = step.parts[1];
  const std::size_t entry_words = key.type->words + item.type->words;
  std::vector<Word>& entries = step.entries;
  entries.clear();
  std::size_t count = 0;
  if (document_.first_byte(token + 1) == '}') {
    ++token;
  } else {
    do {
      if (document_.first_byte(token + 1) != '"' || document_.first_byte(token + 2) != ':') return nullptr;
      entries.resize(++count * entry_words);
      Word* entry = entries.data() + entries.size() - entry_words;
      if (map_key(key, token + 1, entry) == nullptr) return nullptr;
      token = value(item, token + 3, entry + item.offset);
      if (token == nullptr) return nullptr;
    } while (document_.first_byte(token) == ',');
    if (document_.first_byte(token) != '}') return nullptr;
  }
  build_map(step.type, entries.data(), count, arena_, out);
  return token + 1;
}

[[gnu::noinline]] Token Decoder::misfit(const Step& step, Token token, bool is_missing) {
  misfit_step_ = &step;
  misfit_token_ = token;
  is_missing_ = is_missing;
  return nullptr;
}

bool Decoder::open(std::string_view text) {
  unreadable_ = tokenizer_.scan(text, document_);
  misfit_step_ = nullptr;
  return unreadable_ == nullptr;
}

Token Decoder::decode(Token token, Word* out) {
  return value(plan_, token, out);
}

bool Decoder::decode_whole(std::string_view text, Word* out) {
  char* copy = arena_.bytes(text.size() + 1);
  *std::ranges::copy(text, copy).out = '\n';
  return open({copy, text.size()}) && decode(document_.begin, out) == document_.end;
}

std::string Decoder::explain() const {
  if (unreadable_ != nullptr) return unreadable_;
  SyntaxError error;
  const Token after = check_value(document_, document_.begin, error);
  if (after != nullptr && (after != document_.end || misfit_step_ == nullptr))
    error = {after, "more follows the JSON value"};
  if (error.cause != nullptr) {
    if (error.token >= document_.end) return error.cause;
    return fmt::format(
        "{} at {} (column {})", error.cause, quote_excerpt(document_.source(error.token, error.token + 1)),
        count_characters({document_.at(document_.begin), document_.at(error.token)}) + *document_.begin + 1);
  }
  const std::string& path = misfit_step_->path;
  if (is_missing_) return fmt::format("field `{}` is missing, and is not an Option", path);
  const std::string_view source = document_.source(misfit_token_, skip_value(document_, misfit_token_));
  return describe_misfit(path.empty() ? "the row" : "field `" + path + "`", quote_excerpt(source),
                         misfit_step_->type);
}

std::string_view Decoder::hint() const {
  if (unreadable_ == kNotUtf8) return R"(name the file's encoding, as in `encoding = "windows-1252"`)";
  if (unreadable_ != nullptr) return {};
  if (document_.begin + 1 == document_.end && document_.first_byte(document_.begin) == '{')
    return "a JSON file holds one value a line, or one array of objects";
  if (misfit_step_ == nullptr || is_missing_ || document_.first_byte(misfit_token_) != '"') return {};
  if (misfit_step_->action == Action::kTime)
    return "times are read as ISO 8601; declare a String, and parse it with `toDate(format)` or "
           "`toTimestamp(format)`";
  return "to read text in quotes, declare a String";
}

void Decoder::clear() {
  arena_.clear();
  for (Step* step : steps_with_room_) step->room = step->room_end = nullptr;
  steps_with_room_.clear();
  for (auto& [type, decoder] : key_decoders_) decoder->clear();
}

}  // namespace pipec::rt::json
