#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/values/modules/interfaces.h"

namespace pipec::rt {

/// RE2 never matches a byte that is not valid UTF-8, so it is shown a copy that has U+FFFD for each.
class Re2Search {
 public:
  explicit Re2Search(std::string_view pattern);

  const Re2Pattern& pattern() const { return *pattern_; }

  void set_text(std::string_view text);
  /// Takes and gives places in the text that was set. Slots are as the matcher's.
  bool search(const char* from, bool whole, std::span<const char*> slots);

 private:
  std::unique_ptr<Re2Pattern> pattern_;
  std::string_view text_;
  std::string repaired_;
  std::vector<std::size_t> strays_;  // Where the text's invalid bytes are.
  std::vector<std::string_view> groups_;
};

}  // namespace pipec::rt
