// Holds our matcher against RE2, for the property test and the fuzzer.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/values/regex/matcher.h"
#include "runtime/values/regex/re2_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

class RegexOracle {
 public:
  /// Nothing if the pattern is left to RE2 anyway.
  static std::optional<RegexOracle> of(std::string_view pattern) {
    const std::optional<regex::Syntax> syntax = regex::parse(pattern);
    if (!syntax) return std::nullopt;
    std::optional<regex::Program> partial = regex::compile(*syntax, false);
    std::optional<regex::Program> whole = regex::compile(*syntax, true);
    if (!partial || !whole) return std::nullopt;
    return RegexOracle(pattern, std::move(*partial), std::move(*whole));
  }

  /// Whether both agree on the whole text, and on the groups of searches from its first few characters.
  bool agrees_on(std::string_view text) {
    if (!re2_.pattern().error().empty()) return re2_.pattern().error().contains("too large");
    // Padding that goes on as the text does shows up a matcher that looks past the end.
    std::vector<char> padded(text.size() + kReadPadding, 'a');
    for (std::size_t i = 0; i < padded.size() && !text.empty(); ++i) padded[i] = text[i % text.size()];
    text = {padded.data(), text.size()};
    re2_.set_text(text);
    for (const std::size_t skipped : {0, 1, 3}) {
      if (!agrees_from(text, text.data() + skip_characters(text, skipped).bytes, false)) return false;
    }
    return agrees_from(text, text.data(), true);
  }

 private:
  RegexOracle(std::string_view pattern, regex::Program partial, regex::Program whole)
      : re2_(pattern), partial_(std::move(partial)), whole_(std::move(whole)) {}

  bool agrees_from(std::string_view text, const char* from, bool whole) {
    std::vector<const char*> expected(whole ? 2 : 2 * (re2_.pattern().group_count() + 1));
    const bool found = re2_.search(from, whole, expected);
    for (const auto vectors : {regex::Vectors::kNone, regex::Vectors::kAvx2, regex::Vectors::kAvx512}) {
      if (vectors > regex::best_vectors()) break;
      std::vector<const char*> slots(expected.size());
      const regex::Outcome outcome =
          regex::search_using(vectors)(whole ? whole_ : partial_, text, from, slots.data());
      if (outcome == regex::Outcome::kGaveUp) continue;
      if ((outcome == regex::Outcome::kMatch) != found || (found && slots != expected)) return false;
    }
    return true;
  }

  Re2Search re2_;
  regex::Program partial_;
  regex::Program whole_;
};

}  // namespace pipec::rt
