// The natives of stdlib/strings.pipe that find and cut.
#include <algorithm>

#include "runtime/values/byte_search.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/padded_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

std::int64_t characters_between(const char* begin, const char* end) {
  return static_cast<std::int64_t>(count_characters({begin, end}));
}

}  // namespace

extern "C" {

std::int64_t pipe_slow_find_bytes(String text, String part, std::int64_t start) {
  const PaddedText padded(text);
  const char* found = find_text(padded.begin() + start, padded.end(), part.view());
  return (found != nullptr ? found : padded.end()) - padded.begin();
}

std::int64_t pipe_slow_length(String text) {
  return static_cast<std::int64_t>(count_characters(text.view()));
}

String pipe_slow_substring(String text, std::int64_t start, std::int64_t end) {
  const PaddedText padded(text);
  const std::string_view rest = padded.view().substr(skip_characters(padded.view(), start));
  const auto count = static_cast<std::size_t>(end - start);
  return padded.part(count >= rest.size() ? rest : rest.substr(0, skip_characters(rest, count)));
}

String pipe_slow_copy(const char* bytes, std::size_t size) {
  return make_string({bytes, size});
}

std::int64_t pipe_slow_character_end(String text, std::int64_t start) {
  return start + static_cast<std::int64_t>(first_character(text.view().substr(start)).size);
}

std::int64_t pipe_index_of(const String* text, const String* part, std::int64_t from) {
  const PaddedText padded(*text);
  const char* start = padded.begin() + (from > 0 ? skip_characters(padded.view(), from) : 0);
  const char* found = find_text(start, padded.end(), part->view());
  const std::int64_t index = found != nullptr ? characters_between(padded.begin(), found) : -1;
  return index >= from ? index : -1;
}

std::int64_t pipe_last_index_of(const String* text, const String* part) {
  // A plain backward search takes quadratic time on text that keeps nearly matching a long part.
  constexpr std::size_t kLongPart = 64;
  std::size_t at = std::string_view::npos;
  if (part->size() < kLongPart) {
    at = text->view().rfind(part->view());
  } else {
    std::string backwards(text->view().rbegin(), text->view().rend());
    backwards.append(kReadPadding, '\0');
    const char* end = backwards.data() + text->size();
    const char* found =
        find_text(backwards.data(), end, std::string(part->view().rbegin(), part->view().rend()));
    if (found != nullptr) at = end - found - part->size();
  }
  return at == std::string_view::npos ? -1 : characters_between(text->bytes(), text->bytes() + at);
}

void pipe_line_bounds(std::int64_t* result, const String* text, std::int64_t start) {
  const PaddedText padded(*text);
  const char* end = padded.begin() + start;
  Word hits = 0;
  while (end < padded.end() && (hits = byte_mask<32>(end, '\n') | byte_mask<32>(end, '\r')) == 0) end += 32;
  end = std::min(end + (hits != 0 ? __builtin_ctzll(hits) : 0), padded.end());
  result[0] = end - padded.begin();
  result[1] = result[0] + (std::string_view(end, padded.end()).starts_with("\r\n") ? 2 : 1);
}

void pipe_trim(String* result, const String* text) {
  const std::string_view trimmed = trim_spaces(text->view());
  if (trimmed.size() == text->size()) {
    *result = share(*text);
    return;
  }
  const PaddedText padded(*text);
  *result = padded.part(padded.view().substr(trimmed.data() - text->bytes(), trimmed.size()));
}

}  // extern "C"
}  // namespace pipec::rt
