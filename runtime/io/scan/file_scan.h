#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/schedule/row_origin.h"

namespace pipec::rt {

class TextFile;

/// One piece of one file, as its format reads it. The pieces of a file cover its bytes once; a row, or a
/// group of rows, belongs to the piece that holds its first byte. Positions are as FileFormat::Layout says.
class FileScan {
 public:
  /// A position that names no line or row.
  static constexpr std::int64_t kWholeFile = -1;

  virtual ~FileScan() = default;

  virtual const FileInfo& file() const = 0;
  virtual std::int64_t begin() const = 0;
  virtual std::int64_t end() const = 0;
  /// The file's bytes, and its decompressed and decoded text.
  virtual InputFile& input() = 0;
  virtual TextFile& text() = 0;

  virtual const Type* row_type() const = 0;
  /// When bad rows are skipped this asks for everything. It never asks for what a folder supplies.
  virtual const Demand& demand() const = 0;
  /// For each field of a record, whether a `name=value` folder supplies it. The format leaves such a field
  /// zero.
  virtual const std::vector<bool>& folder_fields() const = 0;
  /// `match_columns` (columns.h) for this file. Call it before `demand` and `folder_fields`, as it may change
  /// them. A field that a folder supplies gets kNoColumn.
  virtual std::vector<int> match_columns(std::span<const std::string> columns) = 0;

  /// For a format whose rows may span lines (see cuts.h). Gives true if the piece may go on as though a row
  /// started at its first line. Otherwise it must find out.
  virtual bool assume_row_starts_at(std::int64_t line_start) = 0;
  /// Tells that the piece's last row ended where its lines do.
  virtual void note_row_starts_at(std::int64_t lines_end) = 0;

  /// Pushes a Batch or a ColumnBatch. `position_of(i)` is asked only if row i makes the job fail, to name its
  /// line.
  template <typename Rows = Batch, typename PositionOf>
  bool push(Rows batch, const PositionOf& position_of) {
    try {
      return push_rows(batch);
    } catch (const RowError& error) {
      fail_in_row(error, position_of(static_cast<std::size_t>(error.row)));
    }
  }

  virtual bool skips_bad_rows() const = 0;
  /// Counts a bad row if such rows are skipped, and otherwise fails: push the rows before it first. `cause`
  /// names the column and the value: "column `n` holds `many`, which is not an Int". `text` is the whole row.
  virtual void bad_row(std::int64_t position, std::string_view cause, std::string_view text,
                       std::string_view hint = {}) = 0;
  /// Fails whatever the policy, naming the file and the line.
  [[noreturn]] virtual void fail(std::int64_t position, std::string_view cause,
                                 std::string_view hint = {}) = 0;

 private:
  virtual bool push_rows(Batch batch) = 0;
  virtual bool push_rows(ColumnBatch batch) = 0;
  [[noreturn]] virtual void fail_in_row(const RowError& error, std::int64_t position) = 0;
};

}  // namespace pipec::rt
