#include "runtime/io/text/lines.h"

#include <algorithm>
#include <cstring>

#include "runtime/abi/rows.h"
#include "runtime/io/text/bit_positions.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/hashing.h"

namespace pipec::rt {
namespace {

constexpr std::ptrdiff_t kBlock = 64;

PIPE_INLINE Word line_end_bytes(const char* block) {
  return byte_mask<kBlock>(block, '\n') | byte_mask<kBlock>(block, '\r');
}

PIPE_INLINE bool is_crlf(const char* bytes) {
  return std::memcmp(bytes, "\r\n", 2) == 0;
}

/// The offsets of the bytes that `mark` picks, from the start of `text` until there are at least `wanted`.
template <auto AppendPositions>
struct Marks {
  static constexpr std::size_t kMostWanted = 2 * kBatchRows;

  template <typename Mark>
  PIPE_INLINE Marks(std::string_view text, std::size_t wanted, const Mark& mark) {
    std::uint32_t* out = offsets;
    const std::uint32_t* const enough = offsets + wanted;
    std::size_t at = 0;
    for (; at < text.size() && out < enough; at += kBlock)
      out = AppendPositions(out, at, mark(text.data() + at));
    while (out > offsets && out[-1] >= text.size()) --out;
    count = out - offsets;
    searched = std::min(at, text.size());
  }

  std::uint32_t offsets[kMostWanted + 2 * kBlock];
  std::size_t count;
  std::size_t searched;
};

template <auto AppendPositions>
PIPE_INLINE std::size_t cut(std::string_view* text, std::string_view* lines, std::size_t capacity) {
  const char* const first = text->data();
  const char* const last = first + text->size();
  // A CRLF has two marks.
  const std::size_t marks_per_line = text->substr(0, 4 * kBlock).contains('\r') ? 2 : 1;
  const Marks<AppendPositions> ends(*text, capacity * marks_per_line,
                                    [](const char* block)
                                        PIPE_INLINE_LAMBDA { return line_end_bytes(block); });

  const char* start = first;
  std::size_t count = 0;
  for (std::size_t i = 0; i < ends.count && count < capacity; ++i) {
    const char* const end = first + ends.offsets[i];
    lines[count++] = {start, end};
    start = end + 1;
    if (is_crlf(end)) [[unlikely]] {
      ++start;
      ++i;
    }
  }
  if (count < capacity && ends.searched == text->size() && start < last) {
    lines[count++] = {start, last};
    start = last;
  }
  *text = {std::min(start, last), last};
  return count;
}

PIPE_INLINE const char* line_start_before(const char* first, const char* byte) {
  for (; byte - first >= kBlock; byte -= kBlock) {
    if (const Word ends = line_end_bytes(byte - kBlock)) return byte - std::countl_zero(ends);
  }
  return first + std::bit_width(line_end_bytes(first) & low_bits(byte - first));
}

PIPE_INLINE const char* line_end_after(const char* byte, const char* last) {
  // Two blocks at once cover most lines, so that the branch is predicted.
  for (; last - byte >= kBlock; byte += 2 * kBlock) {
    const auto ends =
        static_cast<unsigned __int128>(line_end_bytes(byte + kBlock)) << kBlock | line_end_bytes(byte);
    if (ends != 0) return std::min(byte + __builtin_ctzg(ends), last);
  }
  return byte < last ? std::min(byte + std::countr_zero(line_end_bytes(byte)), last) : last;
}

template <auto AppendPositions>
PIPE_INLINE std::size_t cut_containing(std::string_view literal, std::string_view* text,
                                       std::string_view* lines, std::size_t capacity) {
  const char* const first = text->data();
  const char* const last = first + text->size();
  const std::size_t final = literal.size() - 1;
  const char bytes[] = {literal[0], literal[final / 2], literal[final]};
  const std::string_view starts = text->substr(0, text->size() - std::min(final, text->size()));
  const Marks<AppendPositions> candidates(starts, capacity, [&](const char* block) PIPE_INLINE_LAMBDA {
    return byte_mask<kBlock>(block, bytes[0]) & byte_mask<kBlock>(block + final / 2, bytes[1]) &
           byte_mask<kBlock>(block + final, bytes[2]);
  });

  Word head = 0;
  const Word head_mask = low_bits(8 * literal.copy(reinterpret_cast<char*>(&head), sizeof head));
  const char* start = first;
  std::size_t count = 0;
  const auto keep_line_of = [&](const char* byte) PIPE_INLINE_LAMBDA {
    const char* const end = line_end_after(byte, last);
    lines[count++] = {line_start_before(start, byte), end};
    start = end + (is_crlf(end) ? 2 : 1);
  };
  for (std::size_t i = 0; i < candidates.count && count < capacity; ++i) {
    const char* const found = first + candidates.offsets[i];
    if (found >= start && (load_word(found) & head_mask) == head) keep_line_of(found);
  }
  if (count < capacity && candidates.searched == starts.size()) {
    start = last;
  } else if (count < capacity && start < first + candidates.searched) {
    // The search stopped within a line that may yet match, so it is kept, and never searched twice.
    const char* const stop = first + candidates.searched;
    keep_line_of(is_crlf(stop - 1) ? stop - 1 : stop);
  }
  *text = {std::min(start, last), last};
  return count;
}

PIPE_INLINE std::int64_t count_ends(std::string_view text) {
  std::int64_t count = 0;
  Word previous_returns = 0;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const Word returns = byte_mask<kBlock>(text.data() + at, '\r');
    const Word lone_feeds =
        byte_mask<kBlock>(text.data() + at, '\n') & ~(returns << 1 | previous_returns >> 63);
    count += std::popcount((returns | lone_feeds) & low_bits(text.size() - at));
    previous_returns = returns;
  }
  return count;
}

}  // namespace

std::size_t cut_lines(std::string_view& text, std::string_view* lines, std::size_t capacity) {
  return run_vectorized<cut<append_bit_positions<2>>, cut<compress_bit_positions>>(
      &text, lines, std::min(capacity, kBatchRows));
}

std::size_t cut_lines_containing(std::string_view literal, std::string_view& text, std::string_view* lines,
                                 std::size_t capacity) {
  return run_vectorized<cut_containing<append_bit_positions<1>>, cut_containing<compress_bit_positions>>(
      literal, &text, lines, std::min(capacity, kBatchRows));
}

std::int64_t count_line_ends(std::string_view text) {
  return run_vectorized<count_ends>(text);
}

}  // namespace pipec::rt
