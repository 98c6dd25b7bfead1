// Regular expressions with RE2's syntax and meaning. Our own matcher takes what it can, being several times
// quicker, and RE2 is loaded for the rest. A byte that is not valid UTF-8 is matched as U+FFFD.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/abi/value.h"
#include "runtime/values/regex/matcher.h"

namespace pipec::rt {

class Re2Search;

/// Why a pattern is not valid. Empty if it is.
std::string pattern_error(std::string_view pattern);

/// Holds its latest match, so each thread has its own. Texts are followed by kReadPadding bytes.
class Pattern {
 public:
  /// Throws a JobError if the pattern is not valid.
  Pattern(std::string_view source, Site site);
  ~Pattern();

  bool matches_whole(std::string_view text);
  /// Finds the first match.
  bool find(std::string_view text);
  /// After a match in `text`, finds the next. It is not empty if it starts where the last one ended.
  bool find_next(std::string_view text);

  std::size_t group_count() const { return slots_.size() / 2 - 1; }
  /// Group 0 is the match. One that took no part has null data.
  std::string_view group(std::size_t index) const { return {slots_[2 * index], slots_[2 * index + 1]}; }

 private:
  bool find_from(std::string_view text, const char* from);
  Re2Search& re2(Site site);
  bool ask_re2(std::string_view text, const char* from, bool whole);

  std::string source_;
  std::optional<regex::Program> partial_;
  std::optional<regex::Program> whole_;
  regex::Search search_ = regex::search_using(regex::best_vectors());
  std::vector<const char*> slots_;
  std::unique_ptr<Re2Search> re2_;
  bool re2_has_text_ = false;  // Once it has a text it keeps it, so that a failed attempt is paid for once.
};

}  // namespace pipec::rt
