#include "compiler/support/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "runtime/abi/edit_distance.h"

namespace pipec {
namespace {

constexpr std::size_t kLongestCompared = 64;

/// Without what differs between naming conventions, so that `reduce_by_key` equals `reduceByKey`.
std::string folded(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    if (letter != '_') result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

}  // namespace

std::string did_you_mean(std::string_view written, const std::vector<std::string_view>& candidates) {
  if (written.size() > kLongestCompared) return "";
  const std::string target = folded(written);
  std::string_view best;
  std::size_t best_distance = std::min<std::size_t>(target.size() / 3, 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate == written || candidate.size() > kLongestCompared) continue;
    const std::string name = folded(candidate);
    if (std::max(name.size(), target.size()) - std::min(name.size(), target.size()) > best_distance) continue;
    const std::size_t distance = rt::edit_distance(target, name);
    if (distance < best_distance || (distance == best_distance && candidate < best)) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best.empty() ? "" : fmt::format("did you mean `{}`?", best);
}

std::string quoted_list(const std::vector<std::string_view>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", conjunction) : ", ";
    text += fmt::format("`{}`", items[i]);
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace pipec
