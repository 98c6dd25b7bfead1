#include "runtime/io/databases/sqlite/connection.h"

#include <fmt/format.h>

#include <cstring>

#include "runtime/abi/error.h"

namespace pipec::rt::sqlite {
namespace {

constexpr int kLockWaitMillis = 30'000;

}  // namespace

std::string path_of(const std::string& url) {
  const std::string path = url.substr(url.find("://") + 3);
  if (path.empty()) throw JobError("the URL names no file, as `sqlite:///data/a.db` does");
  return path;
}

Connection::Connection(const std::string& url, Access access) : path_(path_of(url)) {
  // The library would take some bare names, such as `:memory:`, for other than files.
  const std::string file = path_.starts_with('/') ? path_ : "./" + path_;
  const int flags =
      access == Access::kRead ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &database, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status == SQLITE_CANTOPEN)
    throw JobError(fmt::format("cannot open `{}`: {}", path_, std::strerror(sqlite3_system_errno(database))));
  check(status);
  sqlite3_busy_timeout(database, kLockWaitMillis);
  // A reader opens the file for writing if it may, since only so can it roll back what a killed save left.
  if (access == Access::kRead) run("PRAGMA query_only = true");
}

void Connection::run(const std::string& sql) {
  check(sqlite3_exec(get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int Connection::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  throw JobError(fmt::format("SQLite, in `{}`: {}", path_, sqlite3_errmsg(get())));
}

Statement::Statement(Connection& connection, const std::string& sql) : connection_(connection) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  connection.check(sqlite3_prepare_v2(connection.get(), sql.c_str(), -1, &statement, &rest));
  statement_.reset(statement);
  if (statement == nullptr || *rest != '\0') throw JobError("the query must be one statement");
}

std::vector<std::string> Statement::column_names() const {
  std::vector<std::string> names(sqlite3_column_count(get()));
  for (int i = 0; i < std::ssize(names); ++i) names[i] = sqlite3_column_name(get(), i);
  return names;
}

}  // namespace pipec::rt::sqlite
