// The fields of a row as the columns of a table. A field that SQL has no type for is kept as JSON.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/io/arena.h"
#include "runtime/io/json/decoder.h"
#include "runtime/io/json/encoder.h"

namespace pipec::rt {

struct TableField {
  std::string name;
  const Type* type;  // Without its Option.
  int offset;        // Of that type's words, which follow the flag.
  bool is_option;

  bool is_json() const { return !type->parts.empty() || type->words == 0; }
  /// Null for None.
  const Word* value_in(const Word* row) const {
    return is_option && row[offset - 1] == 0 ? nullptr : row + offset;
  }
};

/// Those of a record; `_1`, `_2`, ... of a tuple; or the one field `value`.
std::vector<TableField> table_fields(const Type* row_type);

/// For each field, its column or kNoColumn: by name for a record, and otherwise by position.
std::vector<int> match_result_columns(const Type* row_type, std::span<const std::string> columns);

/// For each field, the column of an existing table that it is saved in.
std::vector<int> match_table_columns(const std::vector<TableField>& fields,
                                     std::span<const std::string> columns, std::string_view table);

/// The column that `partitionColumn` names.
int find_partition_column(const std::string& name, std::span<const std::string> columns);

/// Gives the text of a String or of JSON.
class FieldText {
 public:
  explicit FieldText(const TableField& field);
  /// Valid until the next call.
  std::string_view of(const Word* value);

 private:
  std::unique_ptr<json::Encoder> encoder_;
};

/// Gathers the cells of a query's result into batches of rows. A cell that does not fit its field is an
/// error.
class RowCollector {
 public:
  struct Cell {
    TableField field;
    int column;
    std::unique_ptr<json::Decoder> decoder;
  };

  RowCollector(const Type* row_type, std::span<const std::string> columns, const Demand& demand,
               RowSink& sink);

  /// The fields that are used and have a column. The functions below take one of these.
  const std::vector<Cell>& cells() const { return cells_; }

  void put_null(const Cell& cell);
  void put_int(const Cell& cell, std::int64_t number);
  void put_float(const Cell& cell, double number);
  void put_instant(const Cell& cell, __int128 micros);
  void put_text(const Cell& cell, std::string_view text);

  /// These give false if the sink stopped.
  bool end_row();
  bool flush();

 private:
  Word* slot(const Cell& cell);
  bool parse_text(const Cell& cell, std::string_view text, Word* out);
  void refuse(const Cell& cell, std::string_view value);

  const std::size_t row_words_;
  const std::span<const std::string> columns_;
  RowSink& sink_;
  std::vector<Cell> cells_;
  std::vector<Word> rows_;
  std::size_t count_ = 0;
  std::size_t text_bytes_ = 0;
  Arena arena_;
  std::string fault_;  // Of the row being gathered.
};

}  // namespace pipec::rt
