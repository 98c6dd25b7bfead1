#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace pipec::rt::postgres {

/// Microseconds from 1970 to 2000, from which the server counts.
inline constexpr std::int64_t kEpochMicros = 946'684'800'000'000;
inline constexpr std::string_view kCopySignature("PGCOPY\n\377\r\n\0", 11);

class Result {
 public:
  explicit Result(PGresult* result) : result_(result, PQclear) {}

  const PGresult* get() const { return result_.get(); }
  int rows() const { return PQntuples(get()); }
  /// Empty for a null.
  std::string text(int row = 0, int column = 0) const { return PQgetvalue(get(), row, column); }
  bool is_true(int row = 0, int column = 0) const { return text(row, column) == "t"; }

 private:
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

/// Every failure is a JobError that holds no password. Closing it rolls back whatever is not committed.
class Connection {
 public:
  explicit Connection(const std::string& url);

  /// Runs statements, and gives the result of the last.
  Result run(const std::string& sql);
  /// Runs one statement, with these values for $1, $2, ...
  Result run(const std::string& sql, std::initializer_list<std::string> values);
  /// The columns that a query would give.
  Result describe(const std::string& sql);
  std::string quote_value(const std::string& text);

  // After a COPY statement has been run.

  /// The next message, valid until the one after. Empty at the end.
  std::string_view receive_copy();
  void send_copy(std::string_view bytes);
  void end_copy();

 private:
  Result checked(PGresult* result);
  void finish_command();
  [[noreturn]] void fail(std::string_view action, const PGresult* result = nullptr);

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::unique_ptr<char, void (*)(void*)> message_{nullptr, PQfreemem};
};

}  // namespace pipec::rt::postgres
