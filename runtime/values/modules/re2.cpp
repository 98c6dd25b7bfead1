#include <re2/re2.h>

#include "runtime/values/modules/interfaces.h"

namespace pipec::rt {
namespace {

class CompiledPattern final : public Re2Pattern {
 public:
  explicit CompiledPattern(std::string_view pattern) : pattern_(pattern, RE2::Quiet) {}

  std::string error() const override { return pattern_.error(); }
  std::size_t group_count() const override { return pattern_.NumberOfCapturingGroups(); }

  bool search(std::string_view text, std::size_t start, bool whole,
              std::span<std::string_view> groups) const override {
    return pattern_.Match(text, start, text.size(), whole ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, groups.data(),
                          static_cast<int>(groups.size()));
  }

 private:
  RE2 pattern_;
};

}  // namespace

Re2Pattern* pipe_re2_compile(std::string_view pattern) {
  return new CompiledPattern(pattern);
}

}  // namespace pipec::rt
