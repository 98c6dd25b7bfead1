// The natives that are also compiled to bitcode and inlined into row loops. Each is a quick path, and leaves
// the rest to a call.
#include "runtime/abi/value.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/calendar.h"
#include "runtime/values/hashing.h"
#include "runtime/values/maps.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/number_text.h"
#include "runtime/values/short_text.h"
#include "runtime/values/strings.h"

namespace pipec::rt {
namespace {

const char* long_bytes(const String& text) {
  return static_cast<const char*>(text.data);
}

/// The 16 bytes at `start`, of which those past the end mean nothing.
Wide bytes_at(const String& text, std::size_t start) {
  if (text.is_inline()) return inline_bytes(text) >> (8 * start);
  return Wide{load_word(long_bytes(text) + start + 8)} << 64 | load_word(long_bytes(text) + start);
}

char first_byte(const String& inline_text) {
  return static_cast<char>(reinterpret_cast<Word>(inline_text.data));
}

bool is_one_byte(const String& text) {
  return text.size_and_flags == Word{1} << 56;
}

/// What `mask.operator()<Width>(bytes)` gives for the 64 bytes at `start`. Bits past the end mean nothing.
[[gnu::always_inline]] Word mask_at(const String& text, std::size_t start, auto mask) {
  if (!text.is_inline()) return mask.template operator()<64>(long_bytes(text) + start);
  const Wide bytes = inline_bytes(text);
  return mask.template operator()<16>(reinterpret_cast<const char*>(&bytes)) >> start;
}

/// The first byte from `start` on that has its bit in the mask, or else the end of the text.
[[gnu::always_inline]] std::int64_t find_in_mask(const String& text, std::int64_t start, auto mask) {
  if (text.is_inline())
    return start + __builtin_ctzll(mask_at(text, start, mask) | Word{1} << (text.size() - start));
  // The end of the text counts as a hit, so that nothing more has to be done to the position.
  for (;; start += 64) {
    const Word hits = mask_at(text, start, mask) | ~low_bits(text.size() - start);
    if (hits != 0) return start + __builtin_ctzll(hits);
  }
}

/// False if the rest of the text is short, and nowhere has both the first and the last byte of a short
/// `part`.
[[gnu::always_inline]] bool may_contain(const String& text, const String& part, std::size_t start) {
  if (!part.is_inline() || part.size() == 0 || text.size() - start > 64) return true;
  const std::size_t last = part.size() - 1;
  return mask_at(text, start, [&]<int Width>(const char* bytes) {
           const Word ends = byte_mask<Width>(bytes, static_cast<char>(bytes_at(part, last)));
           return byte_mask<Width>(bytes, first_byte(part)) & ends >> last;
         }) != 0;
}

/// Whether the first `size` bytes are known to be ASCII.
bool begins_with_ascii(const String& text, std::size_t size) {
  if (text.is_inline()) return is_ascii(text);
  return size <= 64 && (range_mask<64>(long_bytes(text), 0x80, 0xff) & low_bits(size)) == 0;
}

[[gnu::always_inline]] String bytes_between(const String& text, std::size_t start, std::size_t end) {
  const std::size_t size = end - start;
  if (text.is_inline()) return inline_string(bytes_at(text, start) & first_bytes(size), size);
  if (size > String::kInlineCapacity && text.is_owned()) return pipe_slow_owned_part(text, start, size);
  return String::borrow(long_bytes(text) + start, size);
}

[[gnu::always_inline]] bool has_bytes_at(const String& text, const String& part, std::size_t start) {
  if (part.is_inline()) return (bytes_at(text, start) & first_bytes(part.size())) == inline_bytes(part);
  return __builtin_memcmp(long_bytes(text) + start, part.data, part.size()) == 0;
}

}  // namespace

extern "C" {

// Strings.

std::int64_t pipe_string_equal(const String* left, const String* right) {
  return equal(*left, *right) ? 1 : 0;
}

std::int64_t pipe_string_compare(const String* left, const String* right) {
  return compare(*left, *right);
}

void pipe_string_append(String* text, const String* more) {
  *text = joined(*text, *more);
}

void pipe_bytes_between(String* result, const String* text, std::int64_t start, std::int64_t end) {
  *result = bytes_between(*text, start, end);
}

std::int64_t pipe_byte_at(const String* text, std::int64_t at) {
  return static_cast<unsigned char>(bytes_at(*text, at));
}

std::int64_t pipe_find_bytes(const String* text, const String* part, std::int64_t start) {
  if (is_one_byte(*part)) {
    return find_in_mask(*text, start, [&]<int Width>(const char* bytes) {
      return byte_mask<Width>(bytes, first_byte(*part));
    });
  }
  return may_contain(*text, *part, start) ? pipe_slow_find_bytes(*text, *part, start)
                                          : static_cast<std::int64_t>(text->size());
}

std::int64_t pipe_find_line_end(const String* text, std::int64_t start) {
  return find_in_mask(*text, start, []<int Width>(const char* bytes) {
    return byte_mask<Width>(bytes, '\n') | byte_mask<Width>(bytes, '\r');
  });
}

std::int64_t pipe_string_contains(const String* text, const String* part) {
  return part->size() == 0 || static_cast<std::size_t>(pipe_find_bytes(text, part, 0)) < text->size() ? 1 : 0;
}

std::int64_t pipe_string_starts_with(const String* text, const String* part) {
  return part->size() <= text->size() && has_bytes_at(*text, *part, 0) ? 1 : 0;
}

std::int64_t pipe_string_ends_with(const String* text, const String* part) {
  return part->size() <= text->size() && has_bytes_at(*text, *part, text->size() - part->size()) ? 1 : 0;
}

std::int64_t pipe_byte_bits(const String* text, std::int64_t byte, std::int64_t start) {
  const Word hits = mask_at(*text, start, [&]<int Width>(const char* bytes) {
    return byte_mask<Width>(bytes, static_cast<char>(byte));
  });
  return static_cast<std::int64_t>(hits | ~low_bits(text->size() - start));
}

std::int64_t pipe_space_bits(const String* text, std::int64_t start) {
  const Word spaces = mask_at(*text, start, []<int Width>(const char* bytes) {
    return byte_mask<Width>(bytes, ' ') | range_mask<Width>(bytes, '\t', '\r');
  });
  return static_cast<std::int64_t>(spaces | ~low_bits(text->size() - start));
}

std::int64_t pipe_character_end(const String* text, std::int64_t start) {
  return (bytes_at(*text, start) & 0x80) == 0 ? start + 1 : pipe_slow_character_end(*text, start);
}

std::int64_t pipe_characters_before(const String* text, std::int64_t size) {
  return begins_with_ascii(*text, size) ? size : pipe_slow_characters_before(*text, size);
}

std::int64_t pipe_size_of_characters(const String* text, std::int64_t count) {
  return count == 0 || begins_with_ascii(*text, count) ? count : pipe_slow_size_of_characters(*text, count);
}

void pipe_substring(String* result, const String* text, std::int64_t start, std::int64_t end) {
  const auto size = static_cast<std::int64_t>(text->size());
  const std::int64_t low = start < 0 ? 0 : start < size ? start : size;
  const std::int64_t high = end < low ? low : end < size ? end : size;
  // Text has no more code points than bytes, so what follows `low` does not matter if all of it is wanted.
  *result = begins_with_ascii(*text, high == size ? low : high) ? bytes_between(*text, low, high)
                                                                : pipe_slow_substring(*text, low, high);
}

void pipe_replace(String* result, const String* text, const String* old_part, const String* new_part) {
  if (text->is_inline() && is_one_byte(*old_part) && first_byte(*old_part) != 0 &&
      new_part->size_and_flags == 0) {
    *result = without_byte(*text, first_byte(*old_part));
  } else {
    const String copies[] = {*text, *old_part, *new_part};
    *result = pipe_slow_replace(&copies[0], &copies[1], &copies[2]);
  }
}

// Lists and Maps.

void pipe_drop_last(const Type* item, List* items) {
  if (item->is_plain() && is_unshared(*items)) {
    --items->size_and_flags;
  } else {
    *items = pipe_slow_drop_last(item, *items);
  }
}

const Word* pipe_map_find(const Type* map_type, const List* map, const Word* key) {
  return map_find(map_type, *map, key);
}

std::int64_t pipe_address_of_value(const Type* map_type, const Type* /*key_type*/, const List* map,
                                   const Word* key) {
  return reinterpret_cast<std::int64_t>(map_find(map_type, *map, key));
}

void pipe_map_prefetch(const Type* map_type, const List* map, const Word* key, std::int64_t stage) {
  (stage == 0 ? prefetch_map_slot : prefetch_map_entry)(map_type, *map, key);
}

Word* pipe_map_slot(const Type* map_type, List* map, const Word* key) {
  return map_slot(map_type, *map, key);
}

void pipe_add_member(const Type* set_type, const Type* /*member_type*/, List* set, const Word* member) {
  map_slot(set_type, *set, member);
}

const Word* pipe_map_next(const Type* /*map_type*/, const List* map, const Word* previous) {
  return map_next(*map, previous);
}

// Numbers. An inline String's two words are what the quick parsers take, and a long one's size turns them
// down.

void pipe_to_int_option(OptionalWord* result, const String* text) {
  std::int64_t number = 0;
  *result = parse_short_int(reinterpret_cast<Word>(text->data), text->size_and_flags,
                            text->size_and_flags >> 56, number)
                ? OptionalWord{1, static_cast<Word>(number)}
                : pipe_slow_to_int(*text);
}

void pipe_to_float_option(OptionalWord* result, const String* text) {
  double number = 0;
  *result = parse_short_float(reinterpret_cast<Word>(text->data), text->size_and_flags,
                              text->size_and_flags >> 56, number)
                ? OptionalWord{1, __builtin_bit_cast(Word, number)}
                : pipe_slow_to_float(*text);
}

double pipe_power(double base, double exponent) {
  return exponent == 2 ? base * base : __builtin_pow(base, exponent);
}

std::int64_t pipe_hash_word(std::int64_t word, std::int64_t seed) {
  return static_cast<std::int64_t>(hash_word(word, seed));
}

std::int64_t pipe_hash_float(double number, std::int64_t seed) {
  return static_cast<std::int64_t>(hash_word(canonical_float(__builtin_bit_cast(Word, number)), seed));
}

std::int64_t pipe_hash_string(const String* text, std::int64_t seed) {
  return static_cast<std::int64_t>(hash_string(*text, seed));
}

std::int64_t pipe_finish_hash(std::int64_t hash) {
  return static_cast<std::int64_t>(avalanche(hash) >> 1);
}

// Dates and Timestamps.

std::int64_t pipe_second_of_day(std::int64_t micros) {
  return second_of_day(micros);
}

std::int64_t pipe_year(std::int64_t days) {
  return civil_from_days(days).year;
}

std::int64_t pipe_month(std::int64_t days) {
  return civil_from_days(days).month;
}

std::int64_t pipe_day(std::int64_t days) {
  return civil_from_days(days).day;
}

std::int64_t pipe_weekday(std::int64_t days) {
  return weekday_of(days);
}

}  // extern "C"
}  // namespace pipec::rt
