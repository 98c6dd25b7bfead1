#include "runtime/io/csv/number_columns.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "runtime/values/number_text.h"
#include "runtime/io/text/instruction_sets.h"

// Every function that passes a vector is inlined, so no calling convention is involved.
#pragma clang diagnostic ignored "-Wpsabi"
#define PIPE_INLINE [[gnu::always_inline]] inline

namespace pipec::rt {
namespace {

constexpr std::size_t kLanes = 8;

template <typename T>
using Vector [[gnu::vector_size(kLanes * sizeof(Word))]] = T;
/// A lane holds eight characters of one row, the last in its top byte.
using Lanes = Vector<Word>;
using Counts = Vector<std::int64_t>;
using Reals = Vector<double>;

/// The cells of a column, copied side by side.
struct Gathered {
  alignas(64) Word endings[kBatchRows][2];  // The 16 bytes that end each cell.
  alignas(64) std::uint32_t sizes[kBatchRows];
  alignas(64) std::uint8_t firsts[kBatchRows];
};

/// Gives whether any cell is longer than one word.
PIPE_INLINE bool gather(const Cells& cells, Gathered& into) {
  const auto [origin, first_bounds, stride, count] = cells;
  const std::uint32_t* bounds = first_bounds;
#pragma clang loop vectorize(disable) unroll_count(4)
  for (std::size_t row = 0; row < count; ++row, bounds += stride) {
    const std::size_t before = bounds[0];
    const std::size_t after = bounds[1];
    std::memcpy(into.endings[row], origin + after - 16, 16);
    into.sizes[row] = after - before - 1;
    into.firsts[row] = origin[before + 1];
  }
  for (std::size_t row = count; row % kLanes != 0; ++row) {
    into.endings[row][0] = into.endings[row][1] = digits::kZeros;
    into.sizes[row] = into.firsts[row] = 1;
  }
  std::uint32_t longest = 0;
  for (std::size_t row = 0; row < count; ++row) longest = std::max(longest, into.sizes[row]);
  return longest > sizeof(Word);
}

template <typename T>
PIPE_INLINE Counts widen(const T* values) {
  using Narrow [[gnu::vector_size(kLanes * sizeof(T))]] = T;
  Narrow narrow;
  std::memcpy(&narrow, values, sizeof narrow);
  return __builtin_convertvector(narrow, Counts);
}

/// Turns the last `count` characters into digit values, and the others into zeros.
PIPE_INLINE Lanes last_digits(Lanes characters, Counts count) {
  const Lanes kept = count >= 8 ? ~Lanes{} : count <= 0 ? Lanes{} : ~(~Lanes{} >> Lanes((count * 8) & 63));
  return (characters ^ digits::kZeros) & kept;
}

/// As digits::combine_eight, with the narrow multiplications that every instruction set has.
PIPE_INLINE Lanes combine_eight(Lanes values) {
  const auto pairs = Vector<std::uint16_t>(values) * (10 * 256 + 1) >> 8;
  const auto quads = Lanes(Vector<std::uint32_t>(pairs) * (100 * 65536 + 1) >> 16);
  return (quads & 0xffffffff) * 10'000 + (quads >> 32);
}

/// For numbers below 2^52.
PIPE_INLINE Reals to_reals(Lanes numbers) {
  return Reals(numbers | std::bit_cast<Word>(0x1p52)) - 0x1p52;
}

/// The digits of eight cells. Unless they are Wide, `high` is zero and costs nothing.
template <bool Wide>
struct Numerals {
  PIPE_INLINE Numerals(const Gathered& cells, std::size_t row)
      : negative(widen(&cells.firsts[row]) == '-'), size(widen(&cells.sizes[row]) + negative) {
    Lanes halves[2];
    std::memcpy(halves, cells.endings[row], sizeof halves);
    low = last_digits(__builtin_shufflevector(halves[0], halves[1], 1, 3, 5, 7, 9, 11, 13, 15), size);
    if (Wide)
      high = last_digits(__builtin_shufflevector(halves[0], halves[1], 0, 2, 4, 6, 8, 10, 12, 14), size - 8);
  }

  /// Closes the gap of a decimal mark, and gives the power of ten that it stood for, or 0.
  PIPE_INLINE Reals remove_mark(char mark) {
    const auto first_mark = [&](Lanes values) __attribute__((always_inline)) {
      const auto marks = Lanes(Vector<std::uint8_t>(values) == static_cast<std::uint8_t>(mark ^ '0'));
      return marks & -marks;
    };
    const Lanes in_low = first_mark(low);
    const Lanes in_high = Wide ? (in_low == 0 ? first_mark(high) : Lanes{}) : Lanes{};
    const Lanes low_moves = in_low == 0 ? Lanes{} : (in_low << 8) - 1;
    const Lanes high_moves = (in_low | in_high) == 0 ? Lanes{} : (in_high << 8) - 1;
    low = ((low << 8 | high >> 56) & low_moves) | (low & ~low_moves);
    high = (high << 8 & high_moves) | (high & ~high_moves);
    size += (in_low | in_high) != 0;
    // A digit 1 in the place of the mark reads as that power of ten.
    return value_of(in_high, in_low);
  }

  /// Exact for 15 digits, and rounded once for 16.
  PIPE_INLINE static Reals value_of(Lanes high, Lanes low) {
    const Reals last_eight = to_reals(combine_eight(low));
    return Wide ? to_reals(combine_eight(high)) * 1e8 + last_eight : last_eight;
  }

  PIPE_INLINE Counts is_too_long() const { return size > 16; }

  PIPE_INLINE Counts is_no_number() const {
    constexpr Word kTopBits = 0x80 * digits::kEachByte;
    constexpr Word kAboveNine = 0x76 * digits::kEachByte;
    return ((((low + kAboveNine) | low | (high + kAboveNine) | high) & kTopBits) != 0) | (size <= 0);
  }

  Counts negative;  // All ones or zero.
  Counts size;      // Without the minus.
  Lanes low;
  Lanes high = {};
};

struct Converted {
  Lanes words;
  Counts failed;
};

struct IntReader {
  template <bool Wide>
  PIPE_INLINE Converted operator()(const Numerals<Wide>& numerals) const {
    const Lanes magnitude =
        (combine_eight(numerals.high) & 0xffffffff) * 100'000'000 + combine_eight(numerals.low);
    return {numerals.negative ? -magnitude : magnitude, numerals.is_too_long() | numerals.is_no_number()};
  }
};

struct FloatReader {
  template <bool Wide>
  PIPE_INLINE Converted operator()(Numerals<Wide> numerals) const {
    const Counts too_long = numerals.is_too_long();
    const Reals scale = numerals.remove_mark(mark);
    // With a mark there are at most 15 digits, so both operands are exact and the quotient is rounded once.
    const Reals magnitude =
        numerals.value_of(numerals.high, numerals.low) / (scale == 0 ? Reals{} + 1 : scale);
    return {Lanes(magnitude) | Lanes(numerals.negative) << 63,
            too_long | numerals.is_no_number() | (scale == doubted_scale)};
  }

  char mark;
  double doubted_scale;
};

template <bool Wide, typename Reader>
PIPE_INLINE void read_lanes(const Gathered& cells, std::size_t count, const Reader& read, Word* words,
                            RowSet& failed) {
  using Flags [[clang::ext_vector_type(kLanes)]] = bool;
  for (std::size_t row = 0; row < count; row += kLanes) {
    const Converted converted = read(Numerals<Wide>(cells, row));
    std::memcpy(words + row, &converted.words, sizeof(Lanes));
    reinterpret_cast<std::uint8_t*>(failed.bits)[row / kLanes] =
        __builtin_bit_cast(std::uint8_t, __builtin_convertvector(converted.failed, Flags));
  }
}

template <typename Reader>
PIPE_INLINE RowSet convert(const Cells& cells, const Reader& read, Word* out,
                                                            std::size_t stride) {
  Gathered gathered;
  alignas(64) Word words[kBatchRows];
  RowSet failed;
  const std::size_t count = cells.count;
  if (gather(cells, gathered)) {
    read_lanes<true>(gathered, count, read, words, failed);
  } else {
    read_lanes<false>(gathered, count, read, words, failed);
  }
#pragma clang loop vectorize(disable) unroll_count(8)
  for (std::size_t row = 0; row < count; ++row) out[row * stride] = words[row];
  return failed;
}

}  // namespace

RowSet convert_ints(const Cells& cells, Word* out, std::size_t stride) {
  return run_vectorized<convert<IntReader>>(cells, IntReader(), out, stride);
}

RowSet convert_floats(const Cells& cells, char decimal_mark, bool doubts_thousands, Word* out,
                      std::size_t stride) {
  return run_vectorized<convert<FloatReader>>(cells, FloatReader{decimal_mark, doubts_thousands ? 1000.0 : -1.0}, out, stride);
}

}  // namespace pipec::rt
