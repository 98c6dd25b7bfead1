// The natives of stdlib/strings.pipe that find and cut.
#include "runtime/values/byte_search.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/padded_text.h"
#include "runtime/values/string_blocks.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

/// The size of the first `count` characters. `bytes` are those of `text`, with padding.
std::size_t size_of_characters(const String& text, std::string_view bytes, std::size_t count) {
  if (count >= bytes.size()) return bytes.size();
  if (count < Landmarks::kShortestText) return skip_characters(bytes, count).bytes;
  return landmarks_of(text).after_characters(bytes, count).bytes;
}

}  // namespace

extern "C" {

std::int64_t pipe_slow_find_bytes(String text, String part, std::int64_t start) {
  const PaddedText padded(text);
  const char* found = find_text(padded.begin() + start, padded.end(), part.view());
  return (found != nullptr ? found : padded.end()) - padded.begin();
}

std::int64_t pipe_find_last_bytes(const String* text, const String* part) {
  const PaddedText padded(*text);
  const char* found = find_last_text(padded.begin(), padded.end(), part->view());
  return found != nullptr ? found - padded.begin() : -1;
}

std::int64_t pipe_slow_characters_before(String text, std::size_t size) {
  const std::size_t count = size < Landmarks::kShortestText
                                ? skip_characters(PaddedText(text).view().substr(0, size), size).characters
                                : landmarks_of(text).characters_before(text.view(), size);
  return static_cast<std::int64_t>(count);
}

std::int64_t pipe_slow_size_of_characters(String text, std::size_t count) {
  return static_cast<std::int64_t>(size_of_characters(text, PaddedText(text).view(), count));
}

String pipe_slow_substring(String text, std::size_t start, std::size_t end) {
  const PaddedText padded(text);
  const std::size_t from = size_of_characters(text, padded.view(), start);
  return padded.part(padded.view().substr(from, size_of_characters(text, padded.view(), end) - from));
}

String pipe_slow_owned_part(String text, std::size_t start, std::size_t size) {
  return PaddedText(text).part(text.view().substr(start, size));
}

std::int64_t pipe_slow_character_end(String text, std::int64_t start) {
  return start + static_cast<std::int64_t>(first_character(text.view().substr(start)).size);
}

}  // extern "C"
}  // namespace pipec::rt
