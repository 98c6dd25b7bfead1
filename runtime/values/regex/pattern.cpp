#include "runtime/values/regex/pattern.h"

#include <utility>

#include "runtime/values/regex/re2_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

std::string pattern_error(std::string_view pattern) {
  const std::optional<regex::Syntax> syntax = regex::parse(pattern);
  return syntax && regex::compile(*syntax, false) ? "" : Re2Search(pattern).pattern().error();
}

Pattern::Pattern(std::string_view source, Site site) : source_(source) {
  if (const std::optional<regex::Syntax> syntax = regex::parse(source)) {
    partial_ = regex::compile(*syntax, false);
    whole_ = regex::compile(*syntax, true);
  }
  slots_.resize(2 * (1 + (partial_ ? partial_->group_count : re2(site).pattern().group_count())));
}

Pattern::~Pattern() = default;

bool Pattern::matches_whole(std::string_view text) {
  re2_has_text_ = false;
  const regex::Outcome outcome =
      whole_ ? search_(*whole_, text, text.data(), slots_.data()) : regex::Outcome::kGaveUp;
  return outcome == regex::Outcome::kGaveUp ? ask_re2(text, text.data(), true)
                                            : outcome == regex::Outcome::kMatch;
}

bool Pattern::find(std::string_view text) {
  re2_has_text_ = false;
  return find_from(text, text.data());
}

bool Pattern::find_next(std::string_view text) {
  const char* const last_end = slots_[1];
  const std::string_view rest(last_end, text.data() + text.size());
  if (rest.empty()) return false;
  if (!group(0).empty()) {
    if (!find_from(text, last_end)) return false;
    if (slots_[1] != last_end) return true;
  }
  return find_from(text, last_end + first_character(rest).size);
}

bool Pattern::find_from(std::string_view text, const char* from) {
  const regex::Outcome outcome =
      partial_ && !re2_has_text_ ? search_(*partial_, text, from, slots_.data()) : regex::Outcome::kGaveUp;
  return outcome == regex::Outcome::kGaveUp ? ask_re2(text, from, false) : outcome == regex::Outcome::kMatch;
}

Re2Search& Pattern::re2(Site site) {
  if (re2_) return *re2_;
  auto compiled = std::make_unique<Re2Search>(source_);
  if (const std::string error = compiled->pattern().error(); !error.empty()) {
    throw JobError(quote_for_message(source_) + " is not a valid pattern: " + error, site);
  }
  re2_ = std::move(compiled);
  return *re2_;
}

bool Pattern::ask_re2(std::string_view text, const char* from, bool whole) {
  if (!std::exchange(re2_has_text_, true)) re2(nullptr).set_text(text);
  return re2_->search(from, whole, std::span(slots_).first(whole ? 0 : slots_.size()));
}

}  // namespace pipec::rt
