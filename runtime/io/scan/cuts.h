// A line may start within a row, as in a quoted field of CSV, and only all the text before it can tell. So a
// piece guesses that its first line starts a row, and the piece before it, which ends there, bears that out.
// No work counts until it has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

namespace pipec::rt {

/// Where a line starts.
struct Cut {
  std::size_t file;
  std::int64_t position;

  auto operator<=>(const Cut&) const = default;
};

struct CutFinding {
  std::optional<Cut> guess;
  /// A row starts here, if the guess is right.
  std::optional<Cut> row_start;
};

/// What is known of the cuts in one source's files. It changes only between stages, alike on every rank.
class KnownCuts {
 public:
  bool starts_row(Cut cut) const { return row_starts_.contains(cut); }
  /// A file in which a guess has failed is likely to fail more.
  bool may_guess_in(std::size_t file) const { return !misleading_files_.contains(file); }

  /// Whether all guesses were right. `prove` is asked about those that no piece has borne out.
  bool review(std::vector<CutFinding> findings, const std::function<bool(Cut)>& prove);

 private:
  std::set<Cut> row_starts_;
  std::set<std::size_t> misleading_files_;
};

}  // namespace pipec::rt
