// Where the rows of a piece begin, given that a line may start within a quoted field.
//
// The text just before the line is read twice, once supposing that it starts within quotes. Quotes soon bring
// the two readings together, which proves the answer. If they do not, the file is followed from the last
// known place. Only a large file that shows no sign of quoted line ends is spared that pass: there a line is
// taken to start a row when it follows a long stretch of well-formed rows without quotes. The piece before it
// checks the guess.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "runtime/io/csv/layout.h"

namespace pipec::rt {

/// What the pieces of one file have proved: whether the line at an offset starts within quotes.
struct KnownQuoting {
  std::mutex mutex;
  std::map<std::int64_t, bool> is_quoted_at;
};

class RowStarts {
 public:
  RowStarts(TextFile& file, const CsvLayout& layout, KnownQuoting& known, bool may_guess);

  /// The same for every piece that asks.
  bool is_within_quotes(std::int64_t line_start);
  /// The first row that starts among these lines, or else their end.
  std::int64_t first_row_in(TextRange lines);

 private:
  TextRange lines_before(std::int64_t line_start, std::int64_t bytes);
  bool looks_like_rows(TextRange lines);
  bool follow_from_known(std::int64_t line_start);

  TextFile& file_;
  const CsvLayout& layout_;
  KnownQuoting& known_;
  std::int64_t rows_begin_;
  bool may_guess_;
};

}  // namespace pipec::rt
