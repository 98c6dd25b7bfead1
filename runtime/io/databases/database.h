// The interface behind which each kind of database stands. Each is a module, so that a job loads only the
// client library that it uses.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/source.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {

struct TableQuery {
  const Type* row_type;
  std::string url;
  std::string sql;
  std::string partition_column;  // Empty if there is one partition.
  int partitions;

  /// The query in brackets, to be selected from, with any comment at its end closed.
  std::string subquery() const { return "(" + sql + "\n)"; }
};

struct TableSave {
  enum class Mode : std::uint8_t { kCreate, kAppend, kOverwrite };

  std::string url;
  std::string table;
  Mode mode;

  /// Fails if the table is there, and may not be.
  void check_existing(bool exists) const;
};

class Database {
 public:
  virtual ~Database() = default;
  virtual std::unique_ptr<Source> make_source(TableQuery query) const = 0;
  /// Collective. All rows are saved once, or none is.
  virtual void save(const NodePtr& rows, const TableSave& save) const = 0;
};

extern "C" const Database* pipe_postgres_database();
extern "C" const Database* pipe_sqlite_database();

/// A name as SQL quotes it.
std::string quote_name(std::string_view name);

/// One condition a partition, which together pass every row once. `bounds` are rising SQL literals, one fewer
/// than the partitions, or none if the column holds only nulls.
std::vector<std::string> range_filters(const std::string& column, const std::vector<std::string>& bounds,
                                       int partitions);

/// Collective. Runs `work` on every rank. If it fails on any, all throw that error.
void on_every_rank(const std::function<void()>& work);

/// Collective. A number that tells one save from all others.
std::int64_t agree_on_token();

}  // namespace pipec::rt
