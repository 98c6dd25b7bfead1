#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace pipec::rt::sqlite {

/// The file that a `sqlite://` URL names.
std::string path_of(const std::string& url);

/// Every failure is a JobError that names the file. Closing it rolls back whatever is not committed.
class Connection {
 public:
  enum class Access : std::uint8_t { kRead, kWrite };

  Connection(const std::string& url, Access access);

  /// Runs statements that give no rows.
  void run(const std::string& sql);
  /// Fails unless `status` tells of success.
  int check(int status) const;
  sqlite3* get() const { return database_.get(); }

 private:
  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close_v2};
};

class Statement {
 public:
  Statement(Connection& connection, const std::string& sql);

  /// Gives whether there is another row.
  bool step() { return connection_.check(sqlite3_step(get())) == SQLITE_ROW; }
  std::vector<std::string> column_names() const;
  sqlite3_stmt* get() const { return statement_.get(); }

 private:
  Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

}  // namespace pipec::rt::sqlite
