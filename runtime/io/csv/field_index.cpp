#include "runtime/io/csv/field_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/abi/rows.h"
#include "runtime/io/text/bit_positions.h"
#include "runtime/io/text/instruction_sets.h"
#include "runtime/io/text/utf8_check.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

using Findings = FieldIndex::Findings;

constexpr std::size_t kBlock = 64;
using Block [[gnu::vector_size(kBlock)]] = unsigned char;
/// Keeps the offsets of one batch in the first-level cache.
constexpr std::size_t kFieldsPerBatch = 4096;

/// Writes the offset from `text - 1` of each separator and LF outside quotes, until there are `wanted`.
template <auto AppendPositions>
PIPE_INLINE Findings find_bounds(std::string_view text, const Dialect* dialect, std::uint32_t* bounds,
                                 std::size_t wanted) {
  const char separator = dialect->separator[0];
  const bool has_backslashes = dialect->has_backslashes;
  Findings found;
  std::uint32_t* out = bounds;
  Block all_bytes = {};
  // What the last byte of the block before was, as bit 0 or, for `inside`, as all bits.
  Word inside = 0;
  Word after_bound = 1;
  Word after_closer = 0;
  Word after_return = 0;
  for (std::size_t at = 0; at < text.size() && out < bounds + wanted; at += kBlock) {
    const char* block = text.data() + at;
    const Word quotes = byte_mask<kBlock>(block, '"');
    Word returns = byte_mask<kBlock>(block, '\r');
    Word feeds = byte_mask<kBlock>(block, '\n');
    Word ends = byte_mask<kBlock>(block, separator) | feeds;
    Block bytes;
    std::memcpy(&bytes, block, kBlock);
    all_bytes |= bytes;

    if ((quotes | returns | inside | after_closer | after_return) != 0) {
      Word faults = 0;
      if ((quotes | inside | after_closer) != 0) {
        // Counting quotes is right as long as each opens a field, closes one, or is one of a pair.
        const Word quoted = prefix_parity(quotes) ^ inside;
        const Word openers = quotes & quoted;
        const Word closers = quotes & ~quoted;
        returns &= ~quoted;
        feeds &= ~quoted;
        ends &= ~quoted;
        const Word follows_closer = closers << 1 | after_closer;
        faults = (openers & ~(ends << 1 | after_bound | follows_closer)) |
                 (follows_closer & ~(ends | returns | openers));
        if (has_backslashes) faults |= byte_mask<kBlock>(block, '\\') & quoted;
        found.has_quotes = true;
        found.has_doubled_quotes |= (openers & follows_closer) != 0;
        inside = static_cast<Word>(static_cast<std::int64_t>(quoted) >> 63);
        after_closer = closers >> 63;
      }
      faults = (faults | ((returns << 1 | after_return) & ~feeds)) & low_bits(text.size() - at);
      found.has_returns |= returns != 0;
      after_return = returns >> 63;
      if (faults != 0) [[unlikely]] {
        const Word sound = low_bits(std::countr_zero(faults));
        feeds &= sound;
        ends &= sound;
        found.is_irregular = true;
        wanted = 0;
      }
    }
    after_bound = ends >> 63;
    found.line_ends += std::popcount(feeds);
    out = AppendPositions(out, at + 1, ends);
  }
  found.fields = out - bounds;
  found.has_high_bytes = __builtin_reduce_or(all_bytes) >= 0x80;
  return found;
}

}  // namespace

FieldIndex::FieldIndex(const Dialect& dialect, std::size_t width)
    : dialect_(dialect),
      width_(width),
      most_rows_(
          std::clamp<std::size_t>(kFieldsPerBatch / width, width < kFieldsPerBatch ? 32 : 1, kBatchRows)),
      bounds_(1 + most_rows_ * width + 2 * kBlock),
      trimmed_bounds_(2 * most_rows_) {
  for (const char byte : {dialect.separator[0], ' ', '\t', '\v', '\f', '\r', '\n'}) {
    is_suspect_[static_cast<unsigned char>(byte)] = 1;
  }
  if (!dialect.comment.empty()) is_suspect_[static_cast<unsigned char>(dialect.comment[0])] = 1;
}

void FieldIndex::build(std::string_view text) {
  origin_ = text.data() - 1;
  found_ = dialect_.separator.size() == 1 && dialect_.separator[0] != 0
               ? run_vectorized<find_bounds<append_bit_positions<6>>, find_bounds<compress_bit_positions>>(
                     text, &dialect_, &bounds_[1], most_rows_ * width_)
               : Findings{.is_irregular = true};
  rows_ = count_regular_rows();
  if (!found_.has_high_bytes || is_valid_utf8({text.data(), row_start(rows_)})) return;
  const char* const valid_end = text.data() + valid_utf8_prefix({text.data(), row_start(rows_)});
  for (; row_start(rows_) > valid_end; --rows_) found_.is_irregular = true;
}

std::size_t FieldIndex::count_regular_rows() {
  const std::size_t whole_rows = std::min(found_.fields / width_, most_rows_);
  // One pass without branches clears most batches.
  unsigned doubts = 0;
  const std::uint32_t* bound = bounds_.data();
#pragma clang loop vectorize(disable) unroll_count(4)
  for (std::size_t row = 0; row < whole_rows; ++row, bound += width_) {
    doubts |= is_suspect_[static_cast<unsigned char>(origin_[bound[0] + std::size_t{1}])] |
              (origin_[bound[width_]] ^ '\n');
  }
  std::size_t rows = doubts == 0 ? whole_rows : 0;
  while (rows < whole_rows && row_start(rows + 1)[-1] == '\n' && !may_be_blank(row_start(rows))) ++rows;

  // Every row so far ends in a line end, so any other among their fields shows in the count.
  const auto is_line_end = [&](std::uint32_t bound) { return origin_[bound] == '\n'; };
  const std::size_t later =
      std::count_if(&bounds_[1 + rows * width_], &bounds_[1 + found_.fields], is_line_end);
  if (rows + later != found_.line_ends) rows = rows_before_short_one(rows);
  found_.is_irregular |= rows < whole_rows || (rows < most_rows_ && later > 0);
  return rows;
}

std::size_t FieldIndex::rows_before_short_one(std::size_t rows) const {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t field = 1; field < width_; ++field) {
      if (origin_[bounds_[row * width_ + field]] == '\n') return row;
    }
  }
  return rows;
}

/// The row ends in an LF.
bool FieldIndex::may_be_blank(const char* row) const {
  if (!dialect_.comment.empty() && *row == dialect_.comment[0]) return true;
  while (*row != '\n' && is_suspect_[static_cast<unsigned char>(*row)] != 0) ++row;
  return *row == '\n';
}

Cells FieldIndex::column(std::size_t column) {
  const Cells raw = {origin_, &bounds_[column], width_, rows_};
  const bool may_end_in_return = found_.has_returns && column + 1 == width_;
  const bool may_be_padded = dialect_.padded && column > 0;
  if (!found_.has_quotes && !may_end_in_return && !may_be_padded) return raw;

  std::uint32_t* trimmed = trimmed_bounds_.data();
  for (std::size_t row = 0; row < raw.count; ++row) {
    std::uint32_t before = raw.bounds[row * raw.stride];
    std::uint32_t after = raw.bounds[row * raw.stride + 1];
    if (may_end_in_return) after -= raw.origin[after - 1] == '\r' ? 1 : 0;
    while (may_be_padded && raw.origin[before + 1] == ' ') ++before;
    const std::uint32_t quotes = raw.origin[before + 1] == '"' ? 1 : 0;
    *trimmed++ = before + quotes;
    *trimmed++ = after - quotes;
  }
  return {origin_, trimmed_bounds_.data(), 2, rows_};
}

}  // namespace pipec::rt
