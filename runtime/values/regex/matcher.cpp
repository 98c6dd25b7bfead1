#include "runtime/values/regex/matcher.h"

#include <algorithm>

#include "runtime/values/byte_search.h"
#include "runtime/values/hashing.h"
#include "runtime/values/regex/scanners.h"
#include "runtime/values/utf8.h"

namespace pipec::rt::regex {
namespace {

using Op = Instruction::Op;

/// A way back. After a split it resumes at `position`, and after a run at each place from there down to
/// `floor`. With no instruction, it restores `position` to `slot`.
struct Alternative {
  const Instruction* resume;
  const char* position;
  union {
    const char* floor;
    const char** slot;
  };
};

constexpr ByteSet kAllBytes = ByteSet::all();
constexpr std::size_t kMostAlternatives = 1024;
/// A search may spend this many steps, and some more for each byte. A step is about a byte gone over in vain.
constexpr std::int64_t kStepsOfGrace = 4096;
constexpr std::int64_t kStepsPerByte = 32;
constexpr std::int64_t kStepsPerRetry = 4;

/// The size of the character at `at` if it is in the set, or else zero.
[[gnu::noinline]] std::size_t member_size(const CharacterSet& set, const char* at, const char* end) {
  const auto [code_point, size] = first_character({at, end});
  return set.contains(code_point == Character::kInvalid ? kReplacementCharacter : code_point) ? size : 0;
}

template <typename Scanner>
class Matcher {
 public:
  Matcher(const Program& program, std::string_view text, const char** slots, Alternative* alternatives)
      : program_(program),
        begin_(text.data()),
        end_(text.data() + text.size()),
        slots_(slots),
        bottom_(alternatives),
        top_(alternatives) {}

  [[gnu::always_inline]] Outcome search(const char* from) {
    if (program_.is_anchored && from != begin_) return Outcome::kNoMatch;
    steps_left_ = kStepsOfGrace + kStepsPerByte * (end_ - from);
    const char* required = nullptr;
    while (true) {
      if (!program_.is_anchored) {
        if (!program_.required.empty() && (required == nullptr || required < from)) {
          required = find_text(from, end_, program_.required);
          if (required == nullptr) return Outcome::kNoMatch;
        }
        from = program_.begins_with_required ? required : possible_start(from);
        if (kSeesWholeFilter && program_.filter_is_exact) return take(from, program_.filter.size);
      }
      const Outcome outcome = match_at(from);
      if (outcome != Outcome::kNoMatch || program_.is_anchored) return outcome;
      if (program_.leading_run) from = skip(from, *program_.leading_run);
      if (from == end_) return Outcome::kNoMatch;
      from += (*from & 0x80) == 0 ? 1 : first_character({from, end_}).size;
    }
  }

 private:
  static constexpr bool kSeesWholeFilter = Scanner::kWidth >= Filter::kMostSets;

  /// No match starts from `from` up to the result.
  [[gnu::always_inline]] const char* possible_start(const char* from) const {
    if (program_.branch_filter) return possible_branch_start(from, *program_.branch_filter);
    const Filter& filter = program_.filter;
    constexpr int kStride = std::max<int>(Scanner::kWidth + 1 - Filter::kMostSets, 1);
    const char* at = from;
    for (; at < end_; at += kStride) {
      const Word in_text = low_bits(end_ - at);
      // Sets count characters, so they say nothing of a place with a longer character close ahead.
      const Word past_ascii = filter.past_ascii ? Scanner::stops(at, kAllBytes) : 0;
      Word blocked = 0;
      Word doubtful = 0;
      for (std::size_t i = 0; i < filter.size; ++i) {
        blocked |= (Scanner::stops(at, filter.sets[i]) & in_text) >> i;
        doubtful |= past_ascii >> i;
      }
      if (const Word places = (~blocked | doubtful) & low_bits(kStride)) {
        at += __builtin_ctzll(places);
        break;
      }
    }
    at = std::min(at, end_);
    while (program_.filters_end_of_run && at > from && (at[-1] & 0x80) == 0 &&
           filter.sets[0].contains(at[-1]))
      --at;
    return at;
  }

  [[gnu::always_inline]] const char* possible_branch_start(const char* at, const BranchFilter& filter) const {
    // The padding does not reach to the fourth byte of the widest vector's last places.
    constexpr std::ptrdiff_t kLeastLeft = Scanner::kWidth == kReadPadding ? Filter::kMostSets - 1 : 1;
    for (; end_ - at >= kLeastLeft; at += Scanner::kWidth) {
      if (const Word places = Scanner::branch_starts(at, filter))
        return std::min(at + __builtin_ctzll(places), end_);
    }
    return std::min(at, end_);
  }

  [[gnu::always_inline]] Outcome take(const char* start, std::size_t size) {
    slots_[0] = start;
    slots_[1] = start + size;
    return slots_[1] <= end_ ? Outcome::kMatch : Outcome::kNoMatch;
  }

  [[gnu::always_inline]] Outcome match_at(const char* start) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (int group = 1; group <= program_.group_count; ++group)
      slots_[2 * group] = slots_[2 * group + 1] = nullptr;
    const Instruction* instruction = program_.instructions.data();
    const char* at = start;
    const char* resumed_at = start;
    while (true) {
      if (advance(instruction, at)) {
        slots_[0] = start;
        slots_[1] = at;
        return Outcome::kMatch;
      }
      steps_left_ -= kStepsPerRetry + (at - resumed_at);
      if (steps_left_ < 0) return Outcome::kGaveUp;
      if (!go_back(instruction, at)) return Outcome::kNoMatch;
      resumed_at = at;
    }
  }

  /// Runs until the program matches, or fails.
  [[gnu::always_inline]] bool advance(const Instruction* instruction, const char*& at) {
    while (true) {
      const Instruction::Prefix& prefix = instruction->prefix;
      if ((load_word(at) & prefix.mask) != prefix.bytes || end_ - at < prefix.size) return false;
      at += prefix.size;
      switch (instruction->op) {
        case Op::kLiteral:
          break;
        case Op::kRun:
          if (!run(instruction, at)) return false;
          break;
        case Op::kLazySkip:
          at = skip(at, instruction->bytes);
          break;
        case Op::kSplit: {
          const Instruction* first = instruction + instruction->first;
          const Instruction* second = instruction + instruction->second;
          if (!first->lookahead.allows(at, end_)) {
            instruction = second;
            continue;
          }
          if (second->lookahead.allows(at, end_) && !note({second, at, {at}})) return false;
          instruction = first;
          continue;
        }
        case Op::kJump:
          instruction += instruction->first;
          continue;
        case Op::kBoundary:
          if (!is_at(instruction->boundary, at)) return false;
          break;
        case Op::kSave: {
          const char** slot = slots_ + instruction->slot;
          if (top_ != bottom_ && !note({.resume = nullptr, .position = *slot, .slot = slot})) return false;
          *slot = at;
          break;
        }
        case Op::kMatch:
          return true;
      }
      ++instruction;
    }
  }

  [[gnu::always_inline]] bool run(const Instruction* instruction, const char*& at) {
    const char* const start = at;
    const char* floor = start + instruction->least;
    // Where it can, the next position depends on a branch, which is predicted, and not on a chain of vector
    // steps.
    if (instruction->least == instruction->most && instruction->most <= Scanner::kWidth &&
        (Scanner::stops(at, instruction->bytes) & low_bits(instruction->most)) == 0 && floor <= end_) {
      at = floor;
      return true;
    }
    if (instruction->most == 1 && at != end_ && (*at & 0x80) == 0) {
      if (instruction->bytes.contains(*at)) ++at;
    } else {
      const char* limit =
          end_ - at > instruction->most && instruction->most != kUnbounded ? at + instruction->most : end_;
      at = skip(at, instruction->bytes, limit);
      if (at != limit && (*at & 0x80) != 0 && instruction->bytes.past_ascii) [[unlikely]] {
        at = run_past_ascii(*instruction, start, floor);
      }
    }
    if (at < floor) return false;
    return !instruction->gives_back || at == floor || note({instruction + 1, at - 1, {floor}});
  }

  /// Runs again, counting characters. Sets `floor` to the end of the least run, or past the text if there is
  /// none.
  [[gnu::always_inline]] const char* run_past_ascii(const Instruction& instruction, const char* at,
                                                    const char*& floor) {
    floor = instruction.least == 0 ? at : end_ + 1;
    for (std::int64_t count = 0;
         at != end_ && (count < instruction.most || instruction.most == kUnbounded);) {
      const std::size_t size = member_size(*instruction.set, at, end_);
      if (size == 0) break;
      at += size;
      if (++count == instruction.least) floor = at;
      if (count < instruction.least || instruction.most != kUnbounded) continue;
      if (instruction.takes_any_past_ascii) return skip_with_all_past_ascii(at, instruction.bytes);
      at = skip(at, instruction.bytes);
    }
    return at;
  }

  [[gnu::always_inline]] const char* skip_with_all_past_ascii(const char* at, const ByteSet& set) const {
    for (; at < end_; at += Scanner::kWidth) {
      if (const Word stops = Scanner::stops(at, set) & ~Scanner::stops(at, kAllBytes)) {
        return std::min(at + __builtin_ctzll(stops), end_);
      }
    }
    return end_;
  }

  /// Passes the ASCII members of a set.
  [[gnu::always_inline]] static const char* skip(const char* at, const ByteSet& set, const char* limit) {
    for (; at < limit; at += Scanner::kWidth) {
      if (const Word stops = Scanner::stops(at, set)) {
        at += __builtin_ctzll(stops);
        break;
      }
    }
    return std::min(at, limit);
  }

  [[gnu::always_inline]] const char* skip(const char* at, const ByteSet& set) const {
    return skip(at, set, end_);
  }

  /// Gives false, and ends the search, if there is no room.
  [[gnu::always_inline]] bool note(const Alternative& alternative) {
    if (top_ == bottom_ + kMostAlternatives) {
      steps_left_ = 0;
      return false;
    }
    *top_++ = alternative;
    return true;
  }

  /// Takes the latest alternative that the next byte allows.
  [[gnu::always_inline]] bool go_back(const Instruction*& instruction, const char*& at) {
    for (; top_ != bottom_; --top_) {
      Alternative& latest = top_[-1];
      if (latest.resume == nullptr) {
        *latest.slot = latest.position;
        continue;
      }
      at = last_allowed(latest.resume->lookahead, latest.floor, latest.position);
      if (at == nullptr) continue;
      instruction = latest.resume;
      latest.position = at - 1;
      if (at == latest.floor) --top_;
      return true;
    }
    return false;
  }

  /// The last start of a character from `floor` to `at` that the lookahead allows, or null.
  [[gnu::always_inline]] const char* last_allowed(const Lookahead& lookahead, const char* floor,
                                                  const char* at) const {
    while (at >= floor) {
      if (lookahead.allows(at, end_) && !is_within_character(at)) return at;
      const std::ptrdiff_t count = std::min<std::ptrdiff_t>(at - floor, Scanner::kWidth);
      if (count == 0) break;
      at -= count;
      const Word past_ascii = lookahead.bytes.past_ascii ? Scanner::stops(at, kAllBytes) : 0;
      const Word places = (~Scanner::stops(at, lookahead.bytes) | past_ascii) & low_bits(count);
      at += 63 - __builtin_clzll(places | 1);
    }
    return nullptr;
  }

  [[gnu::always_inline]] bool is_within_character(const char* at) const {
    return at != end_ && is_continuation_byte(*at) &&
           begin_ + character_start({begin_, end_}, at - begin_) != at;
  }

  [[gnu::always_inline]] bool is_at(Boundary boundary, const char* at) const {
    switch (boundary) {
      case Boundary::kTextStart:
        return at == begin_;
      case Boundary::kTextEnd:
        return at == end_;
      case Boundary::kLineStart:
        return at == begin_ || at[-1] == '\n';
      case Boundary::kLineEnd:
        return at == end_ || *at == '\n';
      case Boundary::kWord:
        return (at != begin_ && is_word_character(at[-1])) != (at != end_ && is_word_character(*at));
    }
  }

  const Program& program_;
  const char* const begin_;
  const char* const end_;
  const char** const slots_;
  Alternative* const bottom_;
  Alternative* top_;
  std::int64_t steps_left_ = 0;
};

template <typename Scanner>
[[gnu::always_inline]] inline Outcome search(const Program& program, std::string_view text, const char* from,
                                             const char** slots) {
  Alternative alternatives[kMostAlternatives];
  return Matcher<Scanner>(program, text, slots, alternatives).search(from);
}

#if defined(__x86_64__)

[[gnu::target("arch=x86-64-v3")]] Outcome search_avx2(const Program& program, std::string_view text,
                                                      const char* from, const char** slots) {
  return search<Avx2Scanner>(program, text, from, slots);
}

[[gnu::target("arch=x86-64-v4")]] Outcome search_avx512(const Program& program, std::string_view text,
                                                        const char* from, const char** slots) {
  return search<Avx512Scanner>(program, text, from, slots);
}

#endif

}  // namespace

Vectors best_vectors() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return Vectors::kAvx512;
  if (__builtin_cpu_supports("x86-64-v3")) return Vectors::kAvx2;
#endif
  return Vectors::kNone;
}

Search search_using([[maybe_unused]] Vectors vectors) {
#if defined(__x86_64__)
  if (vectors == Vectors::kAvx512) return search_avx512;
  if (vectors == Vectors::kAvx2) return search_avx2;
#endif
  return search<PortableScanner>;
}

}  // namespace pipec::rt::regex
