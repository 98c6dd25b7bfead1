// The natives of stdlib/strings.pipe that make new text of old.
#include <algorithm>
#include <cstring>

#include "runtime/values/byte_search.h"
#include "runtime/values/module_loader.h"
#include "runtime/values/modules/interfaces.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/padded_text.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

using Block [[clang::ext_vector_type(16)]] = unsigned char;

/// Changes each byte of the text by itself, 16 at a time.
template <typename Change>
String map_bytes(const String& text, Change change) {
  const auto changed = [&](const void* from, void* to) {
    Block block;
    std::memcpy(&block, from, sizeof block);
    block = change(block);
    std::memcpy(to, &block, sizeof block);
  };
  String result;
  char* out = allocate_string(result, text.size());
  if (text.is_inline()) {
    changed(&text, &result);
    return String::borrow(out, text.size());
  }
  for (std::size_t at = 0; at < text.size(); at += sizeof(Block)) changed(text.bytes() + at, out + at);
  return result;
}

String change_case(const String& text, bool to_upper) {
  if (is_ascii(text)) {
    const unsigned char first = to_upper ? 'a' : 'A';
    return map_bytes(text, [&](Block block) { return block - first < 26 ? block ^ 0x20 : block; });
  }
  static const auto by_unicode = PIPE_MODULE_FUNCTION("letter_case", pipe_change_case);
  std::string changed;
  if (!by_unicode(to_upper, text.view(), changed))
    throw JobError("the text is too long to change its letter case");
  return make_string(changed);
}

String around_each_character(std::string_view text, std::string_view part) {
  TextBuffer result;
  result.append(part);
  for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = first_character(text).size;
    result.append(text.substr(0, size));
    result.append(part);
  }
  return result.to_string();
}

/// Fills [out, out + size) with copies of `part`, the last of which may be cut short.
char* fill_with(char* out, std::size_t size, std::string_view part) {
  if (part.size() == 1) return std::fill_n(out, size, part[0]);
  std::size_t done = part.copy(out, size);
  for (; done < size; done *= 2) std::memcpy(out + done, out, std::min(done, size - done));
  return out + size;
}

/// The size of the first `count` characters of `part` repeated.
std::size_t size_of_repeated(const String& part, std::int64_t count, Site site) {
  if (part.size() == 1) return checked_size(count, 1, site);
  const PaddedText padded(part);
  const auto length = static_cast<std::int64_t>(skip_characters(padded.view(), part.size()).characters);
  return checked_size(count / length, part.size(), site) +
         skip_characters(padded.view(), count % length).bytes;
}

}  // namespace

extern "C" {

String pipe_slow_replace(const String* text, const String* old_part, const String* new_part) {
  if (old_part->size() == 0) return around_each_character(text->view(), new_part->view());
  if (old_part->size() == 1 && new_part->size() == 1) {
    const Block old_byte = old_part->bytes()[0];
    const Block new_byte = new_part->bytes()[0];
    return map_bytes(*text, [&](Block block) { return block == old_byte ? new_byte : block; });
  }
  const PaddedText padded(*text);
  const PaddedText replacement(*new_part);
  TextBuffer result;
  const char* rest = padded.begin();
  const auto next = [&] {
    if (old_part->size() == 1) return find_byte(rest, padded.end(), old_part->bytes()[0]);
    const char* found = find_text(rest, padded.end(), old_part->view());
    return found != nullptr ? found : padded.end();
  };
  for (const char* found = next(); found != padded.end(); found = next()) {
    result.append_padded({rest, found});
    result.append_padded(replacement.view());
    rest = found + old_part->size();
  }
  if (rest == padded.begin()) return share(*text);
  result.append_padded({rest, padded.end()});
  return result.to_string();
}

void pipe_to_lower_case(String* result, const String* text) {
  *result = change_case(*text, false);
}

void pipe_to_upper_case(String* result, const String* text) {
  *result = change_case(*text, true);
}

void pipe_reverse_string(String* result, const String* text) {
  std::string_view rest = text->view();
  char* const out = allocate_string(*result, rest.size());
  while (!rest.empty()) {
    const std::size_t ascii = ascii_prefix(rest);
    std::reverse_copy(rest.begin(), rest.begin() + ascii, out + rest.size() - ascii);
    rest.remove_prefix(ascii);
    const std::size_t size = rest.empty() ? 0 : first_character(rest).size;
    rest.copy(out + rest.size() - size, size);
    rest.remove_prefix(size);
  }
}

void pipe_repeat(String* result, const String* text, std::int64_t n, Site site) {
  const std::size_t size = checked_size(std::max<std::int64_t>(n, 0), text->size(), site);
  fill_with(allocate_string(*result, size), size, text->view());
}

void pipe_padded(String* result, const String* text, std::int64_t count, const String* fill,
                 std::int64_t on_left, Site site) {
  if (fill->size() == 0) throw JobError("`fill` is empty, so it cannot pad anything", site);
  if (count == 0) {
    *result = share(*text);
    return;
  }
  const std::size_t padding = size_of_repeated(*fill, count, site);
  char* out = allocate_string(*result, text->size() + padding);
  fill_with(on_left != 0 ? out : out + text->size(), padding, fill->view());
  std::memcpy(on_left != 0 ? out + padding : out, text->bytes(), text->size());
}

}  // extern "C"
}  // namespace pipec::rt
