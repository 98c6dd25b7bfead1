// A pattern as instructions for the matcher.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/value.h"
#include "runtime/values/regex/character_set.h"
#include "runtime/values/regex/syntax.h"

namespace pipec::rt::regex {

/// The bytes with which the rest of a match could begin.
struct Lookahead {
  ByteSet bytes;
  bool at_end = false;

  bool allows(const char* at, const char* end) const { return at == end ? at_end : bytes.contains(*at); }
};

struct Instruction {
  enum class Op : std::uint8_t {
    kLiteral,   // Nothing but its `prefix`.
    kRun,       // From `least` to `most` members of `set`, as many as there are.
    kLazySkip,  // Passes the bytes that the lazy loop which follows would have to take anyway.
    kSplit,     // Goes on at `first`, or failing that at `second`.
    kJump,      // Goes on at `first`.
    kBoundary,
    kSave,  // Notes the position in `slot`.
    kMatch,
  };

  /// Up to eight bytes that must come first. Most literals ride on the next instruction so.
  struct Prefix {
    Word bytes = 0;
    Word mask = 0;
    std::uint32_t size = 0;
  };

  Op op;
  Boundary boundary;
  bool gives_back = false;            // Whether a shorter run could succeed where the longest fails.
  bool takes_any_past_ascii = false;  // Whether a run can pass such bytes without decoding them.
  Prefix prefix;
  int least = 0;
  int most = 0;
  int slot = 0;
  int first = 0;  // These two count from this instruction.
  int second = 0;
  ByteSet bytes;  // The first bytes of `set`.
  std::shared_ptr<const CharacterSet> set;
  Lookahead lookahead;
};

/// What the bytes from some place in every match must be. It lets a search pass the rest of the text by
/// vectors.
struct Filter {
  static constexpr std::size_t kMostSets = 4;

  std::array<ByteSet, kMostSets> sets;
  std::size_t size = kMostSets;
  bool past_ascii = false;  // Whether any set is.
};

/// For a pattern that begins with a choice, such as a list of words. A Filter would let any mixture of their
/// letters pass. Here each branch has a bit, shared if there are over eight, in tables for the two halves of
/// each byte.
struct BranchFilter {
  struct Halves {
    alignas(16) std::array<std::uint8_t, 16> low{};
    alignas(16) std::array<std::uint8_t, 16> high{};
  };

  std::array<Halves, Filter::kMostSets> bytes;
};

struct Program {
  std::vector<Instruction> instructions;
  int group_count = 0;
  bool is_anchored = false;  // Matches only at the start of the text.
  std::string required;      // Occurs in every match.
  bool begins_with_required = false;
  /// The bytes of an unbounded run that the program begins with. If no match starts at it, none starts within
  /// it.
  std::optional<ByteSet> leading_run;
  /// From the last character of the leading run, if that is never empty, and otherwise from the start.
  Filter filter;
  bool filters_end_of_run = false;
  bool filter_is_exact = false;  // Whatever passes the filter is a match, as for `[,;]` or `\d\d`.
  std::optional<BranchFilter> branch_filter;  // Takes the place of `filter`.
};

/// With `whole`, the program matches only all of a text, and notes no groups. Gives nothing for a pattern
/// that is too big, or that repeats what may be empty, for which RE2 has rules of its own.
std::optional<Program> compile(const Syntax& syntax, bool whole);

}  // namespace pipec::rt::regex
