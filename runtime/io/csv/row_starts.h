// Where the rows of a piece begin, given that a line may start within a quoted field.
//
// The text just before the line is read twice, once supposing that it starts within quotes. Quotes soon bring
// the two readings together, which proves the answer. If they do not, a line that follows well-formed rows is
// assumed to start one (see scan/cuts.h). Failing that, the file is followed from the last known place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "runtime/io/csv/layout.h"
#include "runtime/io/scan/file_scan.h"

namespace pipec::rt {

/// What the pieces of one file have proved: whether the line at an offset starts within quotes.
struct KnownQuoting {
  std::mutex mutex;
  std::map<std::int64_t, bool> is_quoted_at;
};

class RowStarts {
 public:
  RowStarts(FileScan& scan, const CsvLayout& layout, KnownQuoting& known);

  /// The first row that starts among these lines, or else their end.
  std::int64_t first_row_in(TextRange lines);
  /// The rows from there on have ended where the lines do.
  void note_row_start(std::int64_t lines_end);
  bool prove_within_quotes(std::int64_t line_start);

 private:
  bool is_within_quotes(std::int64_t line_start);
  TextRange lines_before(std::int64_t line_start, std::int64_t bytes);
  bool looks_like_rows(TextRange lines);

  FileScan& scan_;
  TextFile& file_;
  const CsvLayout& layout_;
  KnownQuoting& known_;
  std::int64_t rows_begin_;
  bool has_assumed_ = false;
};

}  // namespace pipec::rt
