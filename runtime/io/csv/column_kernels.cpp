#include "runtime/io/csv/column_kernels.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "runtime/io/text/instruction_sets.h"
#include "runtime/values/number_text.h"

// Every function that passes a vector is inlined, so no calling convention is involved.
#pragma clang diagnostic ignored "-Wpsabi"

namespace pipec::rt {
namespace {

constexpr std::size_t kLanes = 8;

template <typename T>
using Vector [[gnu::vector_size(kLanes * sizeof(Word))]] = T;
/// A lane holds eight characters of one row, the last in its top byte.
using Lanes = Vector<Word>;
using Counts = Vector<std::int64_t>;
using Reals = Vector<double>;

PIPE_INLINE Lanes load(const Word* words) {
  Lanes lanes;
  std::memcpy(&lanes, words, sizeof lanes);
  return lanes;
}

PIPE_INLINE void store(Word* words, Lanes lanes) {
  std::memcpy(words, &lanes, sizeof lanes);
}

PIPE_INLINE std::uint8_t mask_of(Counts lanes) {
  using Flags [[clang::ext_vector_type(kLanes)]] = bool;
  return __builtin_bit_cast(std::uint8_t, __builtin_convertvector(lanes < 0, Flags));
}

// Each step is a short loop of its own. Fused, they are held up by the latency of one long chain.

/// Sixteen bytes of each cell of a column, side by side, and made up to whole groups of eight.
struct Gathered {
  /// From `bytes` plus the cell's first bound (`Bound` 0) or its second (1).
  template <int Bound>
  PIPE_INLINE void gather(const Cells& cells, const char* bytes) {
    const auto [origin, first_bounds, stride, count] = cells;
    const std::uint32_t* bounds = first_bounds;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t row = 0; row < count; ++row, bounds += stride) {
      std::memcpy(&pairs[row], bounds, sizeof(Word));
      std::memcpy(words[row], bytes + static_cast<std::uint32_t>(pairs[row] >> (32 * Bound)),
                  sizeof words[row]);
    }
    // The cell `0` fails no kernel.
    for (std::size_t row = count; row % kLanes != 0; ++row) {
      pairs[row] = Word{2} << 32;
      words[row][0] = words[row][1] = digits::kZeros;
    }
  }

  PIPE_INLINE Lanes starts(std::size_t row) const { return (load(&pairs[row]) & 0xffffffff) + 1; }
  PIPE_INLINE Counts sizes(std::size_t row) const { return Counts((load(&pairs[row]) >> 32) - starts(row)); }

  PIPE_INLINE Lanes fronts(std::size_t row) const {
    return __builtin_shufflevector(load(words[row]), load(words[row + kLanes / 2]), 0, 2, 4, 6, 8, 10, 12,
                                   14);
  }
  PIPE_INLINE Lanes backs(std::size_t row) const {
    return __builtin_shufflevector(load(words[row]), load(words[row + kLanes / 2]), 1, 3, 5, 7, 9, 11, 13,
                                   15);
  }

  alignas(Lanes) Word words[kBatchRows][2];
  alignas(Lanes) Word pairs[kBatchRows];  // Of bounds.
};

template <std::size_t Words>
PIPE_INLINE void scatter(const Word* values, std::size_t count, Word* out, std::size_t stride) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (std::size_t row = 0; row < count; ++row, out += stride)
    std::memcpy(out, values + row * Words, Words * sizeof(Word));
}

PIPE_INLINE void strings(Cells cells, Word* out, std::size_t stride) {
  Gathered cell;
  cell.gather<0>(cells, cells.origin + 1);
  for (std::size_t row = 0; row < cells.count; row += kLanes) {
    const Counts sizes = cell.sizes(row);
    const Lanes partial = ~(~Lanes{} << Lanes(sizes * 8 & 63));
    const Counts is_long = sizes > static_cast<std::int64_t>(String::kInlineCapacity);
    const Lanes data = is_long ? cell.starts(row) + reinterpret_cast<Word>(cells.origin)
                               : cell.fronts(row) & (partial | Lanes(sizes >= 8));
    const Lanes tails = is_long ? Lanes(sizes) | String::kLongBit
                                : (cell.backs(row) & partial & Lanes(sizes >= 8)) | Lanes(sizes) << 56;
    store(cell.words[row], __builtin_shufflevector(data, tails, 0, 8, 1, 9, 2, 10, 3, 11));
    store(cell.words[row + kLanes / 2], __builtin_shufflevector(data, tails, 4, 12, 5, 13, 6, 14, 7, 15));
  }
  scatter<2>(cell.words[0], cells.count, out, stride);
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

/// The digit values of eight cells, with zeros before them. Unless they are Wide, `high` is zero and costs
/// nothing.
template <bool Wide>
struct Numerals {
  PIPE_INLINE Numerals(const Gathered& cell, std::size_t row) : size(cell.sizes(row)), failed(size > 16) {
    // The word that holds the first character is shifted down to it, and back, which clears all before it.
    const Counts is_wide = Wide ? size > 8 : Counts{};
    const Lanes shift = Lanes(-size * 8) & 63;
    const Lanes back = cell.backs(row) ^ digits::kZeros;
    const Lanes from_first = (is_wide ? cell.fronts(row) ^ digits::kZeros : back) >> shift;
    negative = (from_first & 0xff) == ('-' ^ '0');
    const Lanes leading = (negative ? from_first ^ ('-' ^ '0') : from_first) << shift;
    low = is_wide ? back : leading;
    high = is_wide ? leading : Lanes{};
    size += negative;
  }

  /// Closes the gap of a decimal mark, and gives the digits of the power of ten that it stood for: a 1 in its
  /// place, or else in the last.
  PIPE_INLINE std::pair<Lanes, Lanes> remove_mark(char mark) {
    const auto first_mark = [&](Lanes values) PIPE_INLINE_LAMBDA {
      const auto marks = Lanes(Vector<std::uint8_t>(values) == static_cast<std::uint8_t>(mark ^ '0'));
      return marks & -marks;
    };
    const Lanes in_low = first_mark(low);
    const Lanes in_high = Wide ? (in_low == 0 ? first_mark(high) : Lanes{}) : Lanes{};
    const Counts has_mark = (in_low | in_high) != 0;
    const Lanes low_moves = in_low == 0 ? Lanes{} : (in_low << 8) - 1;
    const Lanes high_moves = has_mark ? (in_high << 8) - 1 : Lanes{};
    low = ((low << 8 | high >> 56) & low_moves) | (low & ~low_moves);
    high = (high << 8 & high_moves) | (high & ~high_moves);
    size += has_mark;
    return {in_high, has_mark ? in_low : Lanes{} + (Word{1} << 56)};
  }

  PIPE_INLINE std::uint8_t failures() const {
    constexpr Word kTopBits = 0x80 * digits::kEachByte;
    constexpr Word kAboveNine = 0x76 * digits::kEachByte;
    return mask_of(((((low + kAboveNine) | low | (high + kAboveNine) | high) & kTopBits) != 0) | (size <= 0) |
                   failed);
  }

  Counts size;  // Of the digits alone.
  Counts failed;
  Counts negative;
  Lanes low;
  Lanes high;
};

struct IntReader {
  template <bool Wide>
  PIPE_INLINE void read(const Gathered& cell, std::size_t count, Word* values, std::uint8_t* failures) const {
    for (std::size_t row = 0; row < count; row += kLanes) {
      const Numerals<Wide> number(cell, row);
      const Lanes magnitude =
          (combine_eight(number.high) & 0xffffffff) * 100'000'000 + combine_eight(number.low);
      store(values + row, number.negative ? -magnitude : magnitude);
      failures[row / kLanes] = number.failures();
    }
  }
};

struct FloatReader {
  template <bool Wide>
  PIPE_INLINE void read(const Gathered& cell, std::size_t count, Word* values, std::uint8_t* failures) const {
    constexpr Word kSign = Word{1} << 63;
    // For each group: the digits of the number, then of its divisor, with the sign in their top bit.
    Lanes parts[kBatchRows / kLanes][4];
    for (std::size_t row = 0; row < count; row += kLanes) {
      Numerals<Wide> number(cell, row);
      const auto [scale_high, scale_low] = number.remove_mark(mark);
      Lanes* part = parts[row / kLanes];
      part[0] = number.low;
      part[1] = scale_low | (Lanes(number.negative) & kSign);
      if (Wide) part[2] = number.high;
      if (Wide) part[3] = scale_high;
      number.failed |= scale_low == doubted_scale;
      failures[row / kLanes] = number.failures();
    }
    for (std::size_t row = 0; row < count; row += kLanes) {
      const Lanes* part = parts[row / kLanes];
      const auto value_of = [](const Lanes& high, Lanes low) PIPE_INLINE_LAMBDA {
        return Wide ? to_reals(combine_eight(high)) * 1e8 + to_reals(combine_eight(low))
                    : to_reals(combine_eight(low));
      };
      // With a mark there are at most 15 digits, so both operands are exact and the quotient is rounded once.
      // With 16 the sum is rounded once, and the divisor is 1.
      const Reals magnitude = value_of(part[2], part[0]) / value_of(part[3], part[1] & ~kSign);
      store(values + row, Lanes(magnitude) | (part[1] & kSign));
    }
  }

  char mark;
  Word doubted_scale;  // As digits.
};

template <typename Reader>
PIPE_INLINE RowSet numbers(Cells cells, Reader reader, Word* out, std::size_t stride) {
  Gathered cell;
  cell.gather<1>(cells, cells.origin - sizeof cell.words[0]);
  Counts is_wide = {};
  for (std::size_t row = 0; row < cells.count; row += kLanes) is_wide |= cell.sizes(row) > 8;

  alignas(Lanes) Word values[kBatchRows];
  RowSet left;
  auto* failures = reinterpret_cast<std::uint8_t*>(left.bits);
  if (mask_of(is_wide) != 0) {
    reader.template read<true>(cell, cells.count, values, failures);
  } else {
    reader.template read<false>(cell, cells.count, values, failures);
  }
  scatter<1>(values, cells.count, out, stride);
  return left;
}

}  // namespace

void convert_strings(const Cells& cells, Word* out, std::size_t stride) {
  run_vectorized<strings>(cells, out, stride);
}

RowSet convert_ints(const Cells& cells, Word* out, std::size_t stride) {
  return run_vectorized<numbers<IntReader>>(cells, IntReader(), out, stride);
}

RowSet convert_floats(const Cells& cells, char decimal_mark, bool doubts_thousands, Word* out,
                      std::size_t stride) {
  return run_vectorized<numbers<FloatReader>>(
      cells, FloatReader{decimal_mark, doubts_thousands ? Word{1} << 32 : ~Word{0}}, out, stride);
}

}  // namespace pipec::rt
