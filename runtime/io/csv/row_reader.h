#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/io/csv/cell_reader.h"
#include "runtime/io/csv/column_kernels.h"
#include "runtime/io/csv/field_index.h"
#include "runtime/io/csv/layout.h"
#include "runtime/io/scan/file_scan.h"
#include "runtime/io/text/text_window.h"

namespace pipec::rt {

/// Turns CSV text into rows of the scan's type. Runs of regular rows are indexed and converted a column at a
/// time. All else, and every error, goes through the Tokenizer, a row at a time.
class RowReader {
 public:
  /// Why reading ended.
  enum class End : std::uint8_t { kDone, kSinkStopped, kWithinQuotes };

  RowReader(FileScan& scan, const CsvLayout& layout, const CsvSettings& settings,
            const std::vector<int>& column_of_field);

  /// Leaves a row whose quote is not closed in the window.
  End read_all(TextWindow& window);
  End read_one(TextWindow& window);

 private:
  /// A field that is used, and where it comes from.
  struct Binding {
    std::size_t column;
    const Type* type;
    std::size_t offset;
  };

  bool read_indexed(TextWindow& window);
  void convert_column(const Binding& binding, RowSet& unread);
  RowSet convert_quickly(const Binding& binding, const Cells& cells);

  End read_singly(TextWindow& window, std::size_t count);
  /// Appends the Tokenizer's row to the pending ones, or deals with it otherwise. Gives false if the sink
  /// stopped.
  bool take_row(std::int64_t position);
  bool reject(std::int64_t position, std::string_view cause, std::string_view hint = {});
  bool reject_cell(std::int64_t position, const Binding& binding, Reading reading);
  bool push_pending();

  FileScan& scan_;
  const CsvLayout& layout_;
  const CsvSettings& settings_;
  std::size_t width_;
  std::size_t row_words_;
  std::vector<Binding> bindings_;
  /// A row of spaces is data only in a table that is one column of text.
  std::size_t width_of_spaces_;
  Conventions conventions_;
  CellReader cells_;
  Unquoter unquoter_;
  Tokenizer tokenizer_;
  FieldIndex index_;
  std::vector<Word> rows_;
  std::vector<Word> pending_rows_;
  std::vector<std::int64_t> pending_positions_;
};

}  // namespace pipec::rt
