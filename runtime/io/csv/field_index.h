// Finds the fields of a run of regular rows, 64 bytes at a time. A row is regular if it has the table's
// width, ends in LF or CRLF, has quotes only around whole fields, and is valid UTF-8 and not blank. The index
// stops before any other row, which is left to the Tokenizer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/io/csv/tokenizer.h"

namespace pipec::rt {

/// One column of the indexed rows, without quotes around them. kReadPadding may be read around each cell.
struct Cells {
  const char* origin;
  /// For each row, the offset of the byte before its cell, and then of the byte after it.
  const std::uint32_t* bounds;
  std::size_t stride;
  std::size_t count;

  std::string_view operator[](std::size_t row) const {
    return {origin + bounds[row * stride] + 1, origin + bounds[row * stride + 1]};
  }
};

class FieldIndex {
 public:
  /// What the vector pass learnt of the text.
  struct Findings {
    std::size_t fields = 0;
    std::size_t line_ends = 0;
    bool is_irregular = false;
    bool has_quotes = false;
    bool has_doubled_quotes = false;
    bool has_returns = false;
    bool has_high_bytes = false;
  };

  FieldIndex(const Dialect& dialect, std::size_t width);

  /// `text` starts at a row, has padding before it and zeros after it, and must outlive the use of the index.
  void build(std::string_view text);

  /// At most kBatchRows.
  std::size_t rows() const { return rows_; }
  /// Whether more text would not have helped.
  bool stopped_at_irregular_row() const { return found_.is_irregular; }
  /// `row` may be `rows()`.
  const char* row_start(std::size_t row) const { return origin_ + bounds_[row * width_] + 1; }

  /// Valid until the next call.
  Cells column(std::size_t column);
  /// Whether a cell is still to have its doubled quotes undone.
  bool has_doubled_quotes(std::string_view cell) const {
    return found_.has_doubled_quotes && cell.contains('"');
  }
  bool any_doubled_quotes() const { return found_.has_doubled_quotes; }

 private:
  std::size_t count_regular_rows();
  std::size_t rows_before_short_one(std::size_t rows) const;
  bool may_be_blank(const char* row) const;

  const Dialect& dialect_;
  std::size_t width_;
  std::size_t most_rows_;
  /// The bytes that a blank row or a comment may start with.
  std::array<std::uint8_t, 256> is_suspect_ = {};
  const char* origin_ = nullptr;  // Just before the text.
  /// Zero, then the offset of the separator or the LF after each field.
  std::vector<std::uint32_t> bounds_;
  std::vector<std::uint32_t> trimmed_bounds_;
  Findings found_;
  std::size_t rows_ = 0;
};

}  // namespace pipec::rt
