// The natives of stdlib/regex.pipe.
#include <fmt/format.h>

#include "runtime/values/compiled_cache.h"
#include "runtime/values/lists.h"
#include "runtime/values/padded_text.h"
#include "runtime/values/regex/pattern.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

struct OptionalList {
  Word is_some;
  List list;
};

const Type* string_type() {
  static const Type* const type = Type::of(Kind::kString);
  return type;
}

void push(List& list, const String& text) {
  *reinterpret_cast<String*>(push_item(string_type(), list)) = text;
}

void check_replacement(std::string_view replacement, const Pattern& pattern, Site site) {
  for (std::size_t at = replacement.find('\\'); at != std::string_view::npos;
       at = replacement.find('\\', at + 2)) {
    const char next = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
    if (next == '\\') continue;
    if (next < '0' || next > '9') {
      throw JobError("in a replacement, a backslash must be followed by a digit or another backslash", site);
    }
    if (static_cast<std::size_t>(next - '0') > pattern.group_count()) {
      throw JobError(fmt::format("the replacement names group {}, which the pattern does not have", next),
                     site);
    }
  }
}

void append_replacement(TextBuffer& text, std::string_view replacement, const Pattern& pattern) {
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    if (replacement[at] != '\\' || replacement[++at] == '\\') {
      text.append(replacement[at]);
    } else if (const std::string_view group = pattern.group(replacement[at] - '0'); !group.empty()) {
      text.append_padded(group);
    }
  }
}

}  // namespace

extern "C" {

std::int64_t pipe_matches(const String* text, const String* source, Site site) {
  return CompiledCache<Pattern>::of(*source, site).matches_whole(PaddedText(*text).view()) ? 1 : 0;
}

void pipe_find_pattern(OptionalList* result, const String* text, const String* source, Site site) {
  Pattern& pattern = CompiledCache<Pattern>::of(*source, site);
  const PaddedText padded(*text);
  if (!pattern.find(padded.view())) {
    *result = {};
    return;
  }
  const std::size_t count = pattern.group_count() + 1;
  const List groups = make_list(string_type(), static_cast<std::int64_t>(count));
  for (std::size_t i = 0; i < count; ++i) {
    static_cast<String*>(groups.data)[i] =
        pattern.group(i).data() == nullptr ? String{} : padded.part(pattern.group(i));
  }
  *result = {1, groups};
}

void pipe_find_all(List* result, const String* text, const String* source, Site site) {
  Pattern& pattern = CompiledCache<Pattern>::of(*source, site);
  const PaddedText padded(*text);
  *result = {};
  for (bool found = pattern.find(padded.view()); found; found = pattern.find_next(padded.view())) {
    push(*result, padded.part(pattern.group(0)));
  }
}

void pipe_replace_all(String* result, const String* text, const String* source, const String* replacement,
                      Site site) {
  Pattern& pattern = CompiledCache<Pattern>::of(*source, site);
  check_replacement(replacement->view(), pattern, site);
  const PaddedText padded(*text);
  if (!pattern.find(padded.view())) {
    *result = share(*text);
    return;
  }
  TextBuffer replaced;
  const char* rest = padded.begin();
  do {
    replaced.append_padded({rest, pattern.group(0).begin()});
    append_replacement(replaced, replacement->view(), pattern);
    rest = pattern.group(0).end();
  } while (pattern.find_next(padded.view()));
  replaced.append_padded({rest, padded.end()});
  *result = replaced.to_string();
}

void pipe_split_pattern(List* result, const String* text, const String* source, Site site) {
  Pattern& pattern = CompiledCache<Pattern>::of(*source, site);
  const PaddedText padded(*text);
  *result = {};
  const char* rest = padded.begin();
  for (bool found = pattern.find(padded.view()); found; found = pattern.find_next(padded.view())) {
    const std::string_view separator = pattern.group(0);
    if (separator.end() == padded.begin() || separator.begin() == padded.end()) continue;
    push(*result, padded.part({rest, separator.begin()}));
    rest = separator.end();
  }
  push(*result, padded.part({rest, padded.end()}));
}

}  // extern "C"
}  // namespace pipec::rt
