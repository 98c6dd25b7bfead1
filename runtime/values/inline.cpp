// The natives that are also compiled to bitcode and inlined into row loops. They treat an inline String as a
// 128-bit number and avoid taking its address, so that it stays in registers and a literal folds away.
#include <array>

#include "runtime/abi/value.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/calendar.h"
#include "runtime/values/hashing.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/number_text.h"
#include "runtime/values/strings.h"

namespace pipec::rt {
namespace {

using Wide = unsigned __int128;

constexpr Word kInlineBytesOfHighWord = ~Word{0} >> 8;

const char* long_bytes(const String& text) {
  return static_cast<const char*>(text.data);
}

/// The bytes of an inline String, without its size.
Wide inline_bytes(const String& text) {
  return Wide{text.size_and_flags & kInlineBytesOfHighWord} << 64 | reinterpret_cast<Word>(text.data);
}

/// Bits for the first `size` bytes, up to 15. A load is quicker than a 128-bit shift.
Wide first_bytes(std::size_t size) {
  static constexpr auto kMasks = [] {
    std::array<Wide, 16> masks{};
    for (std::size_t i = 0; i < masks.size(); ++i) masks[i] = (Wide{1} << (8 * i)) - 1;
    return masks;
  }();
  return kMasks[size];
}

String inline_string(Wide bytes, std::size_t size) {
  return {
      {reinterpret_cast<void*>(static_cast<Word>(bytes)), static_cast<Word>(bytes >> 64) | Word{size} << 56}};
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

Word inline_byte_mask(Wide bytes, char wanted) {
  return byte_mask<16>(reinterpret_cast<const char*>(&bytes), wanted);
}

template <int Width>
Word space_mask(const char* bytes) {
  return byte_mask<Width>(bytes, ' ') | range_mask<Width>(bytes, '\t', '\r');
}

/// Whether the first `size` bytes are known to be ASCII.
bool begins_with_ascii(const String& text, std::size_t size) {
  if (text.is_inline()) return is_ascii(text);
  return size <= 64 && (range_mask<64>(long_bytes(text), 0x80, 0xff) & low_bits(size)) == 0;
}

[[gnu::always_inline]] String bytes_between(const String& text, std::size_t start, std::size_t end) {
  const std::size_t size = end - start;
  if (text.is_inline()) return inline_string(bytes_at(text, start) & first_bytes(size), size);
  const char* bytes = long_bytes(text) + start;
  if (size > String::kInlineCapacity && text.is_owned()) return pipe_slow_copy(bytes, size);
  return String::borrow(bytes, size);
}

[[gnu::always_inline]] bool has_bytes_at(const String& text, const String& part, std::size_t start) {
  if (part.is_inline()) return (bytes_at(text, start) & first_bytes(part.size())) == inline_bytes(part);
  return __builtin_memcmp(long_bytes(text) + start, part.data, part.size()) == 0;
}

/// Has the top bit of each byte that is `wanted`.
Word equal_bytes(Word bytes, char wanted) {
  constexpr Word kLowBits = 0x7f * digits::kEachByte;
  const Word differences = bytes ^ static_cast<unsigned char>(wanted) * digits::kEachByte;
  return ~(((differences & kLowBits) + kLowBits) | differences | kLowBits);
}

/// Closes the gap of each byte whose top bit is in `hits`, and counts it off `size`.
Wide without_hits(Wide bytes, Wide hits, std::size_t& size) {
  for (; hits != 0; hits = (hits & (hits - 1)) >> 8, --size) {
    const Wide before = ((hits - 1) & ~hits) >> 7;
    bytes = (bytes & before) | (bytes >> 8 & ~before);
  }
  return bytes;
}

/// Deletes each `unwanted` byte, which is not zero, of an inline String.
[[gnu::always_inline]] String without_byte(const String& text, char unwanted) {
  const Wide bytes = inline_bytes(text);
  const Word low_hits = equal_bytes(static_cast<Word>(bytes), unwanted);
  const Word high_hits = equal_bytes(static_cast<Word>(bytes >> 64), unwanted);
  std::size_t size = text.size_and_flags >> 56;
  const Wide kept = without_hits(bytes, Wide{high_hits} << 64 | low_hits, size);
  return inline_string(kept, size);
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

void pipe_bytes_between(String* result, const String* text, std::int64_t start, std::int64_t end) {
  *result = bytes_between(*text, start, end);
}

std::int64_t pipe_find_bytes(const String* text, const String* part, std::int64_t start) {
  if (!is_one_byte(*part)) return pipe_slow_find_bytes(*text, *part, start);
  if (text->is_inline()) {
    const Word hits = inline_byte_mask(inline_bytes(*text), first_byte(*part)) | Word{1} << text->size();
    return start + __builtin_ctzll(hits >> start);
  }
  // The end of the text counts as a hit, so that nothing more has to be done to the position.
  for (;; start += 64) {
    const Word hits =
        byte_mask<64>(long_bytes(*text) + start, first_byte(*part)) | ~low_bits(text->size() - start);
    if (hits != 0) return start + __builtin_ctzll(hits);
  }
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

std::int64_t pipe_space_bits(const String* text, std::int64_t start) {
  const Word past_end = ~low_bits(text->size() - start);
  if (!text->is_inline())
    return static_cast<std::int64_t>(space_mask<64>(long_bytes(*text) + start) | past_end);
  const Wide bytes = inline_bytes(*text);
  return static_cast<std::int64_t>(space_mask<16>(reinterpret_cast<const char*>(&bytes)) | past_end);
}

std::int64_t pipe_character_end(const String* text, std::int64_t start) {
  return (bytes_at(*text, start) & 0x80) == 0 ? start + 1 : pipe_slow_character_end(*text, start);
}

std::int64_t pipe_string_length(const String* text) {
  return begins_with_ascii(*text, text->size()) ? static_cast<std::int64_t>(text->size())
                                                : pipe_slow_length(*text);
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

std::int64_t pipe_floor_divide(std::int64_t number, std::int64_t divisor) {
  return floor_divide(number, divisor);
}

std::int64_t pipe_second_of_day(std::int64_t micros) {
  const auto since_before_calendar = static_cast<Word>(micros - (kFirstDay - 1) * kMicrosPerDay);
  return static_cast<std::int64_t>(since_before_calendar / kMicrosPerSecond % kSecondsPerDay);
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
