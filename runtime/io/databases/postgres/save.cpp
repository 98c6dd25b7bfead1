// Saves rows exactly once. Each partition is copied into a staging table, in a transaction that also enters
// its number in a ledger, so a partition that is computed again is not copied again. One last transaction
// publishes the rows and drops the ledger. Every rank holds an advisory lock on the save's token, which tells
// later saves whether staging tables that they find are still in use.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <optional>

#include "runtime/cluster/kill_points.h"
#include "runtime/io/databases/fields.h"
#include "runtime/io/databases/postgres/connection.h"
#include "runtime/io/databases/postgres/postgres.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/calendar.h"

namespace pipec::rt::postgres {
namespace {

using Mode = TableSave::Mode;

constexpr std::size_t kBlockBytes = 128 << 10;

const char* sql_type_of(Kind kind) {
  switch (kind) {
    case Kind::kBool:
      return "boolean";
    case Kind::kInt:
      return "bigint";
    case Kind::kFloat:
      return "double precision";
    case Kind::kDate:
      return "date";
    case Kind::kTimestamp:
      return "timestamptz";
    case Kind::kString:
      return "text";
    default:
      return "json";
  }
}

class CopyWriter : public RowSink {
 public:
  CopyWriter(Connection& connection, const Type* row_type)
      : connection_(connection),
        row_words_(row_type->words),
        fields_(table_fields(row_type)),
        texts_(fields_.begin(), fields_.end()),
        block_(kCopySignature) {
    put(std::int64_t{0});  // No flags, and no more header.
  }

  bool push(Batch batch) override {
    for (std::size_t row = 0; row < batch.count; ++row) {
      put(static_cast<std::int16_t>(fields_.size()));
      for (std::size_t i = 0; i < fields_.size(); ++i)
        put_field(i, fields_[i].value_in(batch.rows + row * row_words_));
      if (block_.size() < kBlockBytes) continue;
      connection_.send_copy(block_);
      block_.clear();
    }
    return true;
  }

  void finish() {
    put(std::int16_t{-1});
    connection_.send_copy(block_);
    connection_.end_copy();
  }

 private:
  template <typename Number>
  void put(Number number) {
    number = std::byteswap(number);
    block_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <typename Number>
  void put_sized(Number number) {
    put(std::int32_t{sizeof number});
    put(number);
  }

  void put_field(std::size_t field, const Word* value) {
    if (value == nullptr && fields_[field].is_option) return put(std::int32_t{-1});
    switch (fields_[field].type->kind) {
      case Kind::kBool:
        return put_sized(static_cast<std::int8_t>(*value));
      case Kind::kInt:
      case Kind::kFloat:
        return put_sized(*value);
      case Kind::kDate:
        return put_sized(static_cast<std::int32_t>(*value - kEpochMicros / kMicrosPerDay));
      case Kind::kTimestamp:
        return put_sized(*value - kEpochMicros);
      default:
        const std::string_view text = texts_[field].of(value);
        put(static_cast<std::int32_t>(text.size()));
        block_ += text;
    }
  }

  Connection& connection_;
  const std::size_t row_words_;
  const std::vector<TableField> fields_;
  std::vector<FieldText> texts_;
  std::string block_;
};

class Save {
 public:
  Save(const NodePtr& rows, const TableSave& save)
      : rows_(*rows), save_(save), fields_(table_fields(rows->row_type)), token_(agree_on_token()) {
    const std::size_t dot = save.table.find('.');
    name_ = quote_name(dot == std::string::npos ? save.table : save.table.substr(dot + 1));
    if (dot != std::string::npos) schema_ = quote_name(save.table.substr(0, dot)) + ".";
    on_every_rank([&] {
      control_.emplace(save.url).run("SELECT pg_advisory_lock_shared($1)", {std::to_string(token_)});
    });
  }

  void run() {
    schema_ = decide([&](bool /*repeated*/) { return prepare(); });
    try {
      summarize_partitions(rows_, "saveToTable",
                           [&](int partition, Task& task) { return copy(partition, task); });
      decide([&](bool repeated) { return publish(repeated); });
    } catch (const JobError&) {
      decide([&](bool /*repeated*/) { return abandon(); });
      throw;
    }
  }

 private:
  std::string target() const { return schema_ + name_; }
  std::string staging() const { return fmt::format("{}_pipe_rows_{}", schema_, token_); }
  std::string ledger() const { return fmt::format("{}_pipe_parts_{}", schema_, token_); }

  bool exists(const std::string& table) {
    return control_->run("SELECT to_regclass($1) IS NOT NULL", {table}).is_true();
  }

  /// Waits for whatever a lost leader left under way.
  void begin_exclusively() { control_->run(fmt::format("BEGIN; SELECT pg_advisory_xact_lock({})", ~token_)); }

  /// Gives the schema to save in, which is that of the table if the search path finds one.
  std::string prepare() {
    const Result found = control_->run(
        "SELECT relnamespace::regnamespace FROM pg_class WHERE oid = to_regclass($1)", {target()});
    save_.check_existing(found.rows() > 0);
    if (found.rows() > 0) schema_ = found.text() + ".";
    if (found.rows() > 0 && save_.mode == Mode::kAppend) append_statement();
    clear_abandoned_saves();

    std::vector<std::string> columns;
    columns.reserve(fields_.size());
    for (const TableField& field : fields_) {
      columns.push_back(fmt::format("{} {}{}", quote_name(field.name), sql_type_of(field.type->kind),
                                    field.is_option ? "" : " NOT NULL"));
    }
    begin_exclusively();
    control_->run(fmt::format(
        "CREATE TABLE IF NOT EXISTS {} ({}); CREATE TABLE IF NOT EXISTS {} (part int PRIMARY KEY); COMMIT",
        staging(), fmt::join(columns, ", "), ledger()));
    return schema_;
  }

  void clear_abandoned_saves() {
    const Result leftovers = control_->run(
        "SELECT oid::regclass, substring(relname FROM '[0-9]+$') FROM pg_class WHERE relkind = 'r' "
        "AND relname ~ '^_pipe_(rows|parts)_[0-9]{1,19}$' AND pg_has_role(relowner, 'USAGE')");
    for (int i = 0; i < leftovers.rows(); ++i) {
      const std::string token = leftovers.text(i, 1);
      if (token != std::to_string(token_) &&
          control_->run("SELECT pg_try_advisory_xact_lock($1)", {token}).is_true()) {
        control_->run("DROP TABLE IF EXISTS " + leftovers.text(i));
      }
    }
  }

  std::string copy(int partition, Task& task) {
    task.guesses = Task::Guesses::kForbidden;
    Connection connection(save_.url);
    // Only the transaction that publishes need wait for the disk, which then holds all that came before.
    connection.run("BEGIN; SET LOCAL synchronous_commit = off");
    const Result entered = connection.run(
        fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT DO NOTHING RETURNING part", ledger(), partition));
    if (entered.rows() == 0) {
      DiscardingSink discard;  // The rows must still be computed, for their counters.
      task.read(rows_, partition, {}, discard);
      return {};
    }
    connection.run(fmt::format("COPY {} FROM STDIN (FORMAT binary)", staging()));
    CopyWriter writer(connection, rows_.row_type);
    task.read(rows_, partition, {}, writer);
    writer.finish();
    connection.run("COMMIT");
    kill_point("copied");
    return {};
  }

  /// Fails if a field has no column in the table.
  std::string append_statement() {
    const Result existing = control_->run(
        "SELECT attname, format_type(atttypid, NULL), typcategory = 'S' FROM pg_attribute JOIN pg_type ON "
        "pg_type.oid = atttypid "
        "WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        {target()});
    std::vector<std::string> names;
    names.reserve(existing.rows());
    for (int i = 0; i < existing.rows(); ++i) names.push_back(existing.text(i));
    const std::vector<int> columns = match_table_columns(fields_, names, save_.table);

    std::vector<std::string> targets;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      targets.push_back(quote_name(names[columns[i]]));
      values.push_back(quote_name(fields_[i].name));
      // The server converts between its other types by itself, but parses text only when it is told to.
      if (fields_[i].type->kind == Kind::kString && !existing.is_true(columns[i], 2))
        values.back() += "::" + existing.text(columns[i], 1);
    }
    return fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", target(), fmt::join(targets, ", "),
                       fmt::join(values, ", "), staging());
  }

  std::string publish(bool repeated) {
    begin_exclusively();
    if (repeated && !exists(ledger())) return {};
    if (control_->run("SELECT count(*) FROM " + ledger()).text() != std::to_string(rows_.partitions)) {
      throw JobError("PostgreSQL lost some of the rows before they were published");
    }
    const bool is_there = exists(target());
    save_.check_existing(is_there);
    if (is_there && save_.mode == Mode::kAppend) {
      control_->run(fmt::format("{}; DROP TABLE {}", append_statement(), staging()));
    } else {
      if (is_there) control_->run("DROP TABLE " + target());
      control_->run(fmt::format("ALTER TABLE {} RENAME TO {}", staging(), name_));
    }
    control_->run(fmt::format("DROP TABLE {}; COMMIT", ledger()));
    kill_point("committed");
    return {};
  }

  std::string abandon() {
    try_to([&] { control_->run(fmt::format("ROLLBACK; DROP TABLE IF EXISTS {}, {}", staging(), ledger())); });
    return {};
  }

  Node& rows_;
  const TableSave& save_;
  const std::vector<TableField> fields_;
  const std::int64_t token_;
  std::string schema_;  // Quoted, with its dot, or empty.
  std::string name_;    // Quoted.
  std::optional<Connection> control_;
};

}  // namespace

void Postgres::save(const NodePtr& rows, const TableSave& save) const {
  Save(rows, save).run();
}

}  // namespace pipec::rt::postgres
