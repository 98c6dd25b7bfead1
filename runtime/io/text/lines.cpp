#include "runtime/io/text/lines.h"

#include <algorithm>
#include <cstring>

#include "runtime/abi/rows.h"
#include "runtime/io/text/bit_positions.h"
#include "runtime/values/byte_search.h"
#include "runtime/io/text/instruction_sets.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kBlock = 64;

[[gnu::always_inline]] inline Word line_end_bytes(const char* block) {
  return byte_mask<kBlock>(block, '\n') | byte_mask<kBlock>(block, '\r');
}

/// Marks the first byte of each line end, block after block.
class LineEndFinder {
 public:
  [[gnu::always_inline]] Word next(const char* block, std::size_t size) {
    const Word returns = byte_mask<kBlock>(block, '\r');
    const Word after_returns = returns << 1 | previous_returns_ >> 63;
    previous_returns_ = returns;
    return (returns | (byte_mask<kBlock>(block, '\n') & ~after_returns)) & low_bits(size);
  }

 private:
  Word previous_returns_ = 0;
};

/// Where the next line starts, given where one ends.
[[gnu::always_inline]] inline const char* after_line_end(const char* end) {
  return end + (std::memcmp(end, "\r\n", 2) == 0 ? 2 : 1);
}

[[gnu::always_inline]] inline const char* line_start_before(const char* first, const char* byte) {
  for (; byte - first >= static_cast<std::ptrdiff_t>(kBlock); byte -= kBlock) {
    if (const Word ends = line_end_bytes(byte - kBlock)) return byte - std::countl_zero(ends);
  }
  return first + std::bit_width(line_end_bytes(first) & low_bits(byte - first));
}

[[gnu::always_inline]] inline const char* line_end_after(const char* byte, const char* last) {
  for (; byte < last; byte += kBlock) {
    if (const Word ends = line_end_bytes(byte)) return std::min(byte + std::countr_zero(ends), last);
  }
  return last;
}

[[gnu::always_inline]] inline std::size_t cut(std::string_view* text, std::string_view* lines, std::size_t capacity) {
  std::uint32_t ends[kBatchRows + 2 * kBlock];
  std::uint32_t* next_end = ends;
  const char* const first = text->data();
  const char* const last = first + text->size();
  LineEndFinder finder;
  for (const char* block = first; block < last && next_end < ends + capacity; block += kBlock) {
    next_end = append_bit_positions<2>(next_end, block - first, finder.next(block, last - block));
  }

  std::size_t count = std::min<std::size_t>(next_end - ends, capacity);
  const char* start = first;
  for (std::size_t i = 0; i < count; ++i) {
    lines[i] = {start, first + ends[i]};
    start = after_line_end(first + ends[i]);
  }
  if (count < capacity && start < last) {
    lines[count++] = {start, last};
    start = last;
  }
  *text = {std::min(start, last), last};
  return count;
}

[[gnu::always_inline]] inline std::size_t cut_containing(std::string_view literal, std::string_view* text,
                                           std::string_view* lines, std::size_t capacity) {
  const char* start = text->data();
  const char* const last = start + text->size();
  std::size_t count = 0;
  while (count < capacity && start < last) {
    const char* found = find_text(start, last, literal);
    if (found == nullptr) {
      start = last;
      break;
    }
    const char* end = line_end_after(found + literal.size(), last);
    lines[count++] = {line_start_before(start, found), end};
    start = end < last ? std::min(after_line_end(end), last) : last;
  }
  *text = {start, last};
  return count;
}

[[gnu::always_inline]] inline std::int64_t count_ends(std::string_view text) {
  std::int64_t count = 0;
  LineEndFinder finder;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    count += std::popcount(finder.next(text.data() + at, text.size() - at));
  }
  return count;
}

}  // namespace

std::size_t cut_lines(std::string_view& text, std::string_view* lines, std::size_t capacity) {
  return run_vectorized<cut>(&text, lines, std::min(capacity, kBatchRows));
}

std::size_t cut_lines_containing(std::string_view literal, std::string_view& text, std::string_view* lines,
                                 std::size_t capacity) {
  return run_vectorized<cut_containing>(literal, &text, lines, capacity);
}

std::int64_t count_line_ends(std::string_view text) {
  return run_vectorized<count_ends>(text);
}

}  // namespace pipec::rt
