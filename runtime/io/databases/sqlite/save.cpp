// SQLite has one writer at a time, so the rows are computed first and one rank then saves them in one
// transaction. Where a rank could be lost, that transaction also leaves a receipt, by which the next rank
// knows not to repeat it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/cluster/kill_points.h"
#include "runtime/io/databases/fields.h"
#include "runtime/io/databases/sqlite/connection.h"
#include "runtime/io/databases/sqlite/sqlite.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/time_text.h"

namespace pipec::rt::sqlite {
namespace {

using Mode = TableSave::Mode;

const char* sql_type_of(Kind kind) {
  switch (kind) {
    case Kind::kBool:
      return "BOOLEAN";
    case Kind::kInt:
      return "INTEGER";
    case Kind::kFloat:
      return "REAL";
    case Kind::kDate:
      return "DATE";
    case Kind::kTimestamp:
      return "TIMESTAMP";
    default:
      return "TEXT";
  }
}

/// None if there is no such table.
std::vector<std::string> columns_of(Connection& connection, const std::string& table) {
  Statement columns(connection, "SELECT name FROM pragma_table_info(?)");
  connection.check(sqlite3_bind_text(columns.get(), 1, table.c_str(), -1, SQLITE_STATIC));
  std::vector<std::string> names;
  while (columns.step())
    names.emplace_back(reinterpret_cast<const char*>(sqlite3_column_text(columns.get(), 0)));
  return names;
}

class Inserter : public RowSink {
 public:
  Inserter(Connection& connection, const std::string& table, const Type* row_type)
      : connection_(connection),
        row_words_(row_type->words),
        fields_(table_fields(row_type)),
        texts_(fields_.begin(), fields_.end()),
        rows_at_once_(std::clamp<std::size_t>(kValuesAtOnce / fields_.size(), 1, kMostRowsAtOnce)),
        insert_one_(connection, statement_for(table, 1)),
        insert_many_(connection, statement_for(table, rows_at_once_)) {}

  bool push(Batch batch) override {
    pipe_check_interrupt();
    std::size_t row = 0;
    for (; row + rows_at_once_ <= batch.count; row += rows_at_once_)
      insert(insert_many_, {batch.rows + row * row_words_, rows_at_once_});
    for (; row < batch.count; ++row) insert(insert_one_, {batch.rows + row * row_words_, 1});
    return true;
  }

 private:
  // Starting a statement costs as much as inserting a row.
  static constexpr std::size_t kMostRowsAtOnce = 32;
  static constexpr std::size_t kValuesAtOnce = 999;

  void insert(Statement& statement, Batch rows) {
    int place = 1;
    for (std::size_t row = 0; row < rows.count; ++row) {
      for (std::size_t field = 0; field < fields_.size(); ++field)
        connection_.check(
            bind(statement.get(), place++, field, fields_[field].value_in(rows.rows + row * row_words_)));
    }
    statement.step();
    sqlite3_reset(statement.get());
  }

  std::string statement_for(const std::string& table, std::size_t rows) {
    const std::vector<std::string> existing = columns_of(connection_, table);
    std::vector<std::string> names;
    for (const int column : match_table_columns(fields_, existing, table))
      names.push_back(quote_name(existing[column]));
    const std::string row = fmt::format("({})", fmt::join(std::vector(names.size(), '?'), ", "));
    return fmt::format("INSERT INTO {} ({}) VALUES {}", quote_name(table), fmt::join(names, ", "),
                       fmt::join(std::vector(rows, row), ", "));
  }

  int bind(sqlite3_stmt* statement, int place, std::size_t field, const Word* value) {
    const auto bind_text = [&](std::string_view text, sqlite3_destructor_type keeping) {
      return sqlite3_bind_text64(statement, place, text.data(), text.size(), keeping, SQLITE_UTF8);
    };
    if (value == nullptr && fields_[field].is_option) return sqlite3_bind_null(statement, place);
    char time[kTimeTextRoom];
    switch (fields_[field].type->kind) {
      case Kind::kBool:
      case Kind::kInt:
        return sqlite3_bind_int64(statement, place, static_cast<std::int64_t>(*value));
      case Kind::kFloat:
        if (std::isnan(std::bit_cast<double>(*value)))
          return bind_text("NaN", SQLITE_STATIC);  // It would become a null.
        return sqlite3_bind_double(statement, place, std::bit_cast<double>(*value));
      case Kind::kDate:
        return bind_text({time, write_date(time, static_cast<std::int64_t>(*value))}, SQLITE_TRANSIENT);
      case Kind::kTimestamp:
        return bind_text({time, write_timestamp(time, static_cast<std::int64_t>(*value))}, SQLITE_TRANSIENT);
      default:
        return bind_text(texts_[field].of(value),
                         fields_[field].is_json() ? SQLITE_TRANSIENT : SQLITE_STATIC);
    }
  }

  Connection& connection_;
  const std::size_t row_words_;
  const std::vector<TableField> fields_;
  std::vector<FieldText> texts_;
  const std::size_t rows_at_once_;
  Statement insert_one_;
  Statement insert_many_;
};

void check_before_work(const TableSave& save, const Type* row_type) {
  if (!local_file_system().stat(path_of(save.url)).exists()) return;
  Connection connection(save.url, Connection::Access::kRead);
  const std::vector<std::string> existing = columns_of(connection, save.table);
  save.check_existing(!existing.empty());
  if (!existing.empty() && save.mode == Mode::kAppend)
    match_table_columns(table_fields(row_type), existing, save.table);
}

void write_table(Connection& connection, const TableSave& save, const Type* row_type,
                 const std::vector<RunsPtr>& partitions) {
  save.check_existing(!columns_of(connection, save.table).empty());
  if (save.mode == Mode::kOverwrite) connection.run("DROP TABLE IF EXISTS " + quote_name(save.table));
  std::vector<std::string> columns;
  for (const TableField& field : table_fields(row_type)) {
    columns.push_back(fmt::format("{} {}{}", quote_name(field.name), sql_type_of(field.type->kind),
                                  field.is_option ? "" : " NOT NULL"));
  }
  connection.run(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", quote_name(save.table), fmt::join(columns, ", ")));
  Inserter inserter(connection, save.table, row_type);
  for (const RunsPtr& partition : partitions) partition->read(partition->all(), inserter);
}

}  // namespace

void Sqlite::save(const NodePtr& rows, const TableSave& save) const {
  decide([&](bool /*repeated*/) {
    check_before_work(save, rows->row_type);
    return std::string();
  });
  const std::vector<RunsPtr> partitions = gather_partitions(*rows);
  const std::string receipt = rank_count() > 1 ? fmt::format("_pipe_saved_{}", agree_on_token()) : "";
  decide([&](bool repeated) {
    Connection connection(save.url, Connection::Access::kWrite);
    connection.run("BEGIN IMMEDIATE");
    if (repeated && !columns_of(connection, receipt).empty()) return std::string();
    write_table(connection, save, rows->row_type, partitions);
    if (!receipt.empty()) connection.run(fmt::format("CREATE TABLE {} (unused)", receipt));
    connection.run("COMMIT");
    kill_point("committed");
    return std::string();
  });
  if (receipt.empty()) return;
  decide([&](bool /*repeated*/) {
    Connection(save.url, Connection::Access::kWrite).run("DROP TABLE IF EXISTS " + receipt);
    return std::string();
  });
}

}  // namespace pipec::rt::sqlite
