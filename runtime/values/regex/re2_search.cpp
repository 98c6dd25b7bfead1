#include "runtime/values/regex/re2_search.h"

#include <algorithm>

#include "runtime/values/module_loader.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kReplacement = "\ufffd";
constexpr std::size_t kGrowth = kReplacement.size() - 1;

}  // namespace

Re2Search::Re2Search(std::string_view pattern) {
  static const auto compile = PIPE_MODULE_FUNCTION("re2", pipe_re2_compile);
  pattern_.reset(compile(pattern));
}

void Re2Search::set_text(std::string_view text) {
  text_ = text;
  strays_.clear();
  repaired_.clear();
  for (std::size_t valid = 0; (valid = valid_utf8_prefix(text)) < text.size();
       text.remove_prefix(valid + 1)) {
    strays_.push_back(text.data() + valid - text_.data());
    repaired_.append(text.substr(0, valid)).append(kReplacement);
  }
  if (!strays_.empty()) repaired_ += text;
}

bool Re2Search::search(const char* from, bool whole, std::span<const char*> slots) {
  const std::string_view shown = strays_.empty() ? text_ : repaired_;
  const std::size_t start = from - text_.data();
  const std::size_t strays_before = std::ranges::lower_bound(strays_, start) - strays_.begin();
  groups_.resize(slots.size() / 2);
  if (!pattern_->search(shown, start + kGrowth * strays_before, whole, groups_)) return false;

  const auto in_text = [&](const char* place) -> const char* {
    if (place == nullptr) return nullptr;
    const std::size_t at = place - shown.data();
    const auto next_stray = std::ranges::partition_point(strays_, [&](const std::size_t& stray) {
      return stray + kGrowth * (&stray - strays_.data() + 1) <= at;
    });
    const std::size_t offset = at - kGrowth * (next_stray - strays_.begin());
    return text_.data() + (next_stray == strays_.end() ? offset : std::min(offset, *next_stray));
  };
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    slots[2 * i] = in_text(groups_[i].data());
    slots[2 * i + 1] = in_text(groups_[i].data() + groups_[i].size());
  }
  return true;
}

}  // namespace pipec::rt
