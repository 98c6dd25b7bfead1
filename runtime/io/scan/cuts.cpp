#include "runtime/io/scan/cuts.h"

#include <algorithm>

namespace pipec::rt {

bool KnownCuts::review(std::vector<CutFinding> findings, const std::function<bool(Cut)>& prove) {
  std::ranges::sort(findings, {}, &CutFinding::guess);
  bool all_are_right = true;
  for (const auto& [guess, row_start] : findings) {
    if (guess && !starts_row(*guess)) {
      if (!may_guess_in(guess->file) || !prove(*guess)) {
        misleading_files_.insert(guess->file);
        all_are_right = false;
        continue;
      }
      row_starts_.insert(*guess);
    }
    if (row_start) row_starts_.insert(*row_start);
  }
  return all_are_right;
}

}  // namespace pipec::rt
