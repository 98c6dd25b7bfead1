// `table` and `saveToTable`.
#include "runtime/io/databases/database.h"

#include <fmt/format.h>

#include <random>

#include "runtime/abi/entry_points.h"
#include "runtime/cluster/cluster.h"
#include "runtime/cluster/wire.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/module_loader.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr int kDefaultPartitions = 8;

const Database& database_of(std::string_view url) {
  if (url.starts_with("postgresql://") || url.starts_with("postgres://"))
    return *PIPE_MODULE_FUNCTION("postgres", pipe_postgres_database)();
  if (url.starts_with("sqlite://")) return *PIPE_MODULE_FUNCTION("sqlite", pipe_sqlite_database)();
  throw JobError("a database's URL must start with `postgresql://` or `sqlite://`");
}

/// Client libraries would take a NUL for the end of the text.
std::string checked(const String& text, std::string_view what) {
  if (text.view().contains('\0')) throw JobError(fmt::format("{} holds a NUL character", what));
  return std::string(text.view());
}

std::string without_terminator(std::string_view sql) {
  for (sql = trim_spaces(sql); sql.ends_with(';');) sql = trim_spaces(sql.substr(0, sql.size() - 1));
  if (sql.empty()) throw JobError("the query is empty");
  return std::string(sql);
}

}  // namespace

void TableSave::check_existing(bool exists) const {
  if (!exists || mode != Mode::kCreate) return;
  fail_with_hint(fmt::format("the table `{}` already exists", table),
                 "pass `append = true` to add to it, or `overwrite = true` to replace it");
}

std::string quote_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::vector<std::string> range_filters(const std::string& column, const std::vector<std::string>& bounds,
                                       int partitions) {
  std::vector<std::string> filters(partitions, "1 = 0");
  filters.front() =
      bounds.empty() ? "1 = 1" : fmt::format("{0} < {1} OR {0} IS NULL", column, bounds.front());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    filters[i + 1] = fmt::format("{} >= {}", column, bounds[i]);
    if (i + 1 < bounds.size()) filters[i + 1] += fmt::format(" AND {} < {}", column, bounds[i + 1]);
  }
  return filters;
}

void on_every_rank(const std::function<void()>& work) {
  WireWriter mine;
  try {
    work();
  } catch (const JobError& error) {
    mine.error(error);
  }
  for (const std::optional<std::string>& outcome : cluster().all_gather(mine.take())) {
    if (outcome && !outcome->empty()) throw WireReader(*outcome).error();
  }
}

std::int64_t agree_on_token() {
  return std::stoll(decide([](bool /*repeated*/) {
    std::random_device entropy;
    return std::to_string(std::uniform_int_distribution<std::int64_t>()(entropy));
  }));
}

extern "C" void pipe_read_table(Reference* result, const Type* row_type, const String* url, const String* sql,
                                const String* partition_column, std::int64_t partitions, Site site) {
  check_partition_count(partitions, site);
  *result = at_site(site, [&] {
    TableQuery query = {row_type, checked(*url, "the URL"), without_terminator(checked(*sql, "the query")),
                        checked(*partition_column, "the column's name")};
    const bool is_split = !query.partition_column.empty();
    if (partitions == kAutomatic) partitions = is_split ? kDefaultPartitions : 1;
    if (partitions > 1 && !is_split)
      throw JobError("reading a table in several partitions takes a `partitionColumn`");
    query.partitions = static_cast<int>(partitions);
    return make_source_rdd("table", row_type, database_of(url->view()).make_source(std::move(query)), site);
  });
}

extern "C" void pipe_save_table(const Type* /*row_type*/, const Reference* rows, const String* url,
                                const String* name, std::int64_t append, std::int64_t overwrite, Site site) {
  at_site(site, [&] {
    if (append != 0 && overwrite != 0) throw JobError("`append` and `overwrite` cannot both be true");
    if (name->size() == 0) throw JobError("the table's name is empty");
    TableSave save = {checked(*url, "the URL"), checked(*name, "the table's name"), TableSave::Mode::kCreate};
    if (append != 0) save.mode = TableSave::Mode::kAppend;
    if (overwrite != 0) save.mode = TableSave::Mode::kOverwrite;
    database_of(save.url).save(node_of(*rows), save);
  });
}

}  // namespace pipec::rt
