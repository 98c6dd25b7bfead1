// Reads a query with binary COPY. Every partition, however often it is computed, sees one snapshot. A
// snapshot lasts only while some transaction holds it, so every rank keeps one open.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "runtime/cluster/wire.h"
#include "runtime/io/databases/fields.h"
#include "runtime/io/databases/postgres/connection.h"
#include "runtime/io/databases/postgres/postgres.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/calendar.h"

namespace pipec::rt::postgres {
namespace {

/// The types whose binary form is read here. The server turns any other into text.
enum class Wire : Oid {
  kBool = 16,
  kBytes = 17,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kFloat4 = 700,
  kFloat8 = 701,
  kChar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTimestamp = 1114,
  kTimestampTz = 1184
};

bool is_integer(Wire wire) {
  return wire == Wire::kInt2 || wire == Wire::kInt4 || wire == Wire::kInt8;
}
bool is_text(Wire wire) {
  return wire == Wire::kText || wire == Wire::kVarchar || wire == Wire::kChar || wire == Wire::kBytes;
}

bool is_read_as_it_is(Wire wire, Kind kind) {
  if (is_text(wire) || is_integer(wire)) return true;
  if (kind == Kind::kDate || kind == Kind::kTimestamp)
    return wire == Wire::kDate || wire == Wire::kTimestamp || wire == Wire::kTimestampTz;
  return kind == Kind::kBool ? wire == Wire::kBool
                             : kind == Kind::kFloat && (wire == Wire::kFloat4 || wire == Wire::kFloat8);
}

[[noreturn]] void fail_malformed() {
  throw JobError("PostgreSQL sent a malformed row");
}

std::string_view take_bytes(std::string_view& message, std::size_t size) {
  if (size > message.size()) fail_malformed();
  return std::exchange(message, message.substr(size)).substr(0, size);
}

template <typename Number>
Number take(std::string_view& message) {
  Number number;
  std::memcpy(&number, take_bytes(message, sizeof number).data(), sizeof number);
  return std::byteswap(number);
}

void put_cell(RowCollector& rows, const RowCollector::Cell& cell, Wire wire, std::string_view bytes) {
  switch (wire) {
    case Wire::kBool:
      return rows.put_int(cell, take<std::int8_t>(bytes));
    case Wire::kInt2:
      return rows.put_int(cell, take<std::int16_t>(bytes));
    case Wire::kInt4:
      return rows.put_int(cell, take<std::int32_t>(bytes));
    case Wire::kInt8:
      return rows.put_int(cell, take<std::int64_t>(bytes));
    case Wire::kFloat4:
      return rows.put_float(cell, std::bit_cast<float>(take<std::int32_t>(bytes)));
    case Wire::kFloat8:
      return rows.put_float(cell, std::bit_cast<double>(take<std::int64_t>(bytes)));
    case Wire::kDate:
      return rows.put_instant(cell, __int128{take<std::int32_t>(bytes)} * kMicrosPerDay + kEpochMicros);
    case Wire::kTimestamp:
    case Wire::kTimestampTz:
      return rows.put_instant(cell, __int128{take<std::int64_t>(bytes)} + kEpochMicros);
    default:
      return rows.put_text(cell, bytes);
  }
}

/// The server sends one message a row, the first with a header before it.
bool receive_rows(Connection& connection, const std::vector<Wire>& wires, RowCollector& rows) {
  std::string_view message = connection.receive_copy();
  if (take_bytes(message, kCopySignature.size()) != kCopySignature) fail_malformed();
  take<std::int32_t>(message);  // Flags.
  take_bytes(message, take<std::uint32_t>(message));
  if (message.empty()) message = connection.receive_copy();
  for (; !message.empty(); message = connection.receive_copy()) {
    if (take<std::int16_t>(message) < 0) continue;  // The trailer.
    for (std::size_t i = 0; i < wires.size(); ++i) {
      if (const auto size = take<std::int32_t>(message); size < 0) {
        rows.put_null(rows.cells()[i]);
      } else {
        put_cell(rows, rows.cells()[i], wires[i], take_bytes(message, size));
      }
    }
    if (!rows.end_row()) return false;
  }
  return rows.flush();
}

class PostgresSource : public Source {
 public:
  explicit PostgresSource(TableQuery query) : query_(std::move(query)) {}

  std::string survey() override {
    hold_snapshot({});
    // Rolling back drops the locks that the query takes, which would block a save to the same table.
    keeper_->run("SAVEPOINT survey");
    const Result columns = keeper_->describe(query_.sql);
    names_.clear();
    wires_.clear();
    for (int i = 0; i < PQnfields(columns.get()); ++i) {
      names_.emplace_back(PQfname(columns.get(), i));
      wires_.push_back(static_cast<Wire>(PQftype(columns.get(), i)));
    }
    match_result_columns(query_.row_type, names_);
    const std::vector<std::string> filters = partition_filters();
    keeper_->run("ROLLBACK TO survey");

    WireWriter out;
    out.text(snapshot_).count(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) out.text(names_[i]).plain(wires_[i]);
    for (const std::string& filter : filters) out.text(filter);
    return out.take();
  }

  int plan(const std::string& first_survey) override {
    // The snapshot goes with the rank that took it, if that is lost before the others have joined in.
    std::string found = first_survey;
    for (int attempt = 1;; ++attempt) {
      try {
        adopt(found);
        return query_.partitions;
      } catch (const JobError&) {
        if (attempt >= rank_count()) throw;
      }
      found = decide([this](bool /*repeated*/) { return survey(); });
    }
  }

  bool read(int partition, const Demand& demand, RowSink& sink) override {
    RowCollector rows(query_.row_type, names_, demand, sink);
    std::vector<std::string> selected;
    std::vector<Wire> wires;
    for (const RowCollector::Cell& cell : rows.cells()) {
      const bool is_direct = is_read_as_it_is(wires_[cell.column], cell.field.type->kind);
      const char* form = cell.field.is_json() ? "to_json(c{})::text" : "c{}::text";
      selected.push_back(fmt::format(fmt::runtime(is_direct ? "c{}" : form), cell.column));
      wires.push_back(is_direct ? wires_[cell.column] : Wire::kText);
    }

    Connection connection(query_.url);
    begin(connection, snapshot_);
    // Either of these would let the order of rows differ from one scan to the next.
    connection.run("SET synchronize_seqscans = off; SET max_parallel_workers_per_gather = 0");
    const std::string select = fmt::format("SELECT {} FROM {} WHERE {}", fmt::join(selected, ", "),
                                           numbered_query(), filters_[partition]);
    check_tables_unreplaced(connection, select);
    connection.run(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", select), {});
    return receive_rows(connection, wires, rows);
  }

 private:
  static void begin(Connection& connection, const std::string& snapshot) {
    connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    if (!snapshot.empty()) connection.run("SET TRANSACTION SNAPSHOT " + connection.quote_value(snapshot));
  }

  /// Takes a new snapshot, or joins one, and gives it a name that lasts as long as this rank.
  void hold_snapshot(const std::string& snapshot) {
    begin(keeper_.emplace(query_.url), snapshot);
    snapshot_ = keeper_->run("SELECT pg_export_snapshot()").text();
  }

  void adopt(const std::string& found) {
    WireReader in(found);
    const std::string snapshot(in.text());
    names_.resize(in.count());
    wires_.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      names_[i] = in.text();
      wires_[i] = in.plain<Wire>();
    }
    for (filters_.clear(); !in.at_end();) filters_.emplace_back(in.text());
    on_every_rank([&] {
      if (snapshot != snapshot_) hold_snapshot(snapshot);
    });
  }

  /// The query, with its columns named c0, c1, ...
  std::string numbered_query() const {
    std::vector<std::string> aliases;
    for (std::size_t i = 0; i < names_.size(); ++i) aliases.push_back(fmt::format("c{}", i));
    return fmt::format("{} AS q({})", query_.subquery(), fmt::join(aliases, ", "));
  }

  /// Cuts the range of the partition column evenly.
  std::vector<std::string> partition_filters() {
    if (query_.partition_column.empty()) return {"true"};
    const int column = find_partition_column(query_.partition_column, names_);
    const char* bound = is_integer(wires_[column]) ? "low + div((high::numeric - low) * i, $1::int)"
                                                   : "low + (high - low) * i / $1::int";
    const Result bounds = keeper_->run(
        fmt::format("SELECT {0} FROM (SELECT min(c{1}) AS low, max(c{1}) AS high FROM {2}) AS ends, "
                    "generate_series(1, $1::int - 1) AS i WHERE low IS NOT NULL ORDER BY i",
                    bound, column, numbered_query()),
        {std::to_string(query_.partitions)});
    std::vector<std::string> literals;
    for (int i = 0; i < bounds.rows(); ++i) literals.push_back(keeper_->quote_value(bounds.text(i)));
    return range_filters(fmt::format("c{}", column), literals, query_.partitions);
  }

  /// A table that was truncated, or dropped and made again, would look empty in the snapshot.
  static void check_tables_unreplaced(Connection& connection, const std::string& select) {
    connection.run("EXPLAIN " + select, {});  // It locks the tables, so none can be replaced from here on.
    const Result replaced = connection.run(
        R"(
        SELECT relation::regclass FROM pg_locks, pg_identify_object('pg_class'::regclass, relation, 0) AS now
        WHERE pid = pg_backend_pid() AND locktype = 'relation' AND now.type IN ('table', 'materialized view')
        AND NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND quote_ident(relname) = now.name
                        AND relfilenode IN (0, pg_relation_filenode(relation))))");
    if (replaced.rows() > 0)
      throw JobError(
          fmt::format("the table `{}` was replaced after the job began to read it", replaced.text()));
  }

  const TableQuery query_;
  std::optional<Connection> keeper_;
  std::string snapshot_;
  std::vector<std::string> names_;
  std::vector<Wire> wires_;
  std::vector<std::string> filters_;
};

}  // namespace

std::unique_ptr<Source> Postgres::make_source(TableQuery query) const {
  return std::make_unique<PostgresSource>(std::move(query));
}

}  // namespace pipec::rt::postgres

const pipec::rt::Database* pipec::rt::pipe_postgres_database() {
  static const postgres::Postgres database;
  return &database;
}
