#include <fmt/format.h>

#include "runtime/cluster/wire.h"
#include "runtime/io/databases/fields.h"
#include "runtime/io/databases/sqlite/snapshot.h"
#include "runtime/io/databases/sqlite/sqlite.h"

namespace pipec::rt::sqlite {
namespace {

void put_cell(RowCollector& rows, const RowCollector::Cell& cell, sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return rows.put_null(cell);
    case SQLITE_INTEGER:
      return rows.put_int(cell, sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return rows.put_float(cell, sqlite3_value_double(value));
    case SQLITE_TEXT: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      return rows.put_text(cell, {text, static_cast<std::size_t>(sqlite3_value_bytes(value))});
    }
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
      return rows.put_text(cell, {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))});
  }
}

class SqliteSource : public Source {
 public:
  explicit SqliteSource(TableQuery query) : query_(std::move(query)) {}

  /// Gives the statement of each partition.
  std::string survey() override {
    Connection connection(query_.url, Connection::Access::kRead);
    const std::vector<std::string> names = Statement(connection, query_.sql).column_names();
    match_result_columns(query_.row_type, names);
    WireWriter out;
    if (query_.partition_column.empty()) return out.text(query_.sql).take();
    const std::string column = quote_name(names[find_partition_column(query_.partition_column, names)]);
    for (const std::string& filter :
         range_filters(column, bounds_of(connection, column), query_.partitions)) {
      out.text(fmt::format("SELECT * FROM {} WHERE {}", query_.subquery(), filter));
    }
    return out.take();
  }

  int plan(const std::string& survey) override {
    statements_.clear();
    for (WireReader in(survey); !in.at_end();) statements_.emplace_back(in.text());
    if (query_.partitions > 1) snapshot_.emplace(query_.url);
    return query_.partitions;
  }

  bool read(int partition, const Demand& demand, RowSink& sink) override {
    if (snapshot_) return read(snapshot_->connection(), partition, demand, sink);
    Connection connection(query_.url, Connection::Access::kRead);
    return read(connection, partition, demand, sink);
  }

  void end_stage() override {
    if (snapshot_) snapshot_->end_stage();
  }

 private:
  bool read(Connection& connection, int partition, const Demand& demand, RowSink& sink) const {
    Statement statement(connection, statements_[partition]);
    const std::vector<std::string> names = statement.column_names();
    RowCollector rows(query_.row_type, names, demand, sink);
    while (statement.step()) {
      for (const RowCollector::Cell& cell : rows.cells())
        put_cell(rows, cell, sqlite3_column_value(statement.get(), cell.column));
      if (!rows.end_row()) return false;
    }
    return rows.flush();
  }

  /// Cuts the range of the column evenly.
  std::vector<std::string> bounds_of(Connection& connection, const std::string& column) const {
    // Asked for alone, each end is found through an index.
    Statement ends(connection, fmt::format("SELECT (SELECT min({0}) FROM {1}), (SELECT max({0}) FROM {1})",
                                           column, query_.subquery()));
    ends.step();
    const int greatest_type = sqlite3_column_type(ends.get(), 1);
    if (greatest_type == SQLITE_NULL) return {};
    if (greatest_type != SQLITE_INTEGER && greatest_type != SQLITE_FLOAT) {
      throw JobError(fmt::format("the `partitionColumn`, `{}`, must hold numbers", query_.partition_column));
    }
    const __int128 low = sqlite3_column_int64(ends.get(), 0);
    const __int128 high = sqlite3_column_int64(ends.get(), 1);
    std::vector<std::string> bounds;
    for (int i = 1; i < query_.partitions; ++i)
      bounds.push_back(fmt::to_string(low + (high - low) * i / query_.partitions));
    return bounds;
  }

  const TableQuery query_;
  std::vector<std::string> statements_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace

std::unique_ptr<Source> Sqlite::make_source(TableQuery query) const {
  return std::make_unique<SqliteSource>(std::move(query));
}

}  // namespace pipec::rt::sqlite

const pipec::rt::Database* pipec::rt::pipe_sqlite_database() {
  static const sqlite::Sqlite database;
  return &database;
}
