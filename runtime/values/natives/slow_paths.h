// What the natives of inline.cpp call when their quick path does not apply. Strings go by value, so that
// they can stay in registers on the quick path.
#pragma once

#include <cstdint>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

struct OptionalWord {
  Word is_some;
  Word value;
};

extern "C" {

std::int64_t pipe_slow_find_bytes(String text, String part, std::int64_t start);
std::int64_t pipe_slow_characters_before(String text, std::size_t size);
std::int64_t pipe_slow_size_of_characters(String text, std::size_t count);
String pipe_slow_substring(String text, std::size_t start, std::size_t end);
String pipe_slow_owned_part(String text, std::size_t start, std::size_t size);
String pipe_slow_replace(const String* text, const String* old_part, const String* new_part);
OptionalWord pipe_slow_to_int(String text);
OptionalWord pipe_slow_to_float(String text);
std::int64_t pipe_slow_character_end(String text, std::int64_t start);
List pipe_slow_drop_last(const Type* item, List items);

}  // extern "C"
}  // namespace pipec::rt
