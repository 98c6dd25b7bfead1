#include "runtime/io/databases/postgres/connection.h"

#include <fmt/format.h>

#include <cstdlib>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"

namespace pipec::rt::postgres {
namespace {

/// Where a URL is malformed, libpq quotes it or mistakes a part of the password for the host, so neither is
/// let through to it.
void check_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool is_sound = options != nullptr;
  for (const PQconninfoOption* option = options.get(); is_sound && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const bool is_place = key == "host" || key == "port" || key == "dbname";
    is_sound = !is_place || option->val == nullptr || !std::string_view(option->val).contains('@');
    if (is_sound && key == "port" && option->val != nullptr)
      is_sound = std::string_view(option->val).find_first_not_of("0123456789,") == std::string_view::npos;
  }
  if (is_sound) return;
  fail_with_hint("the URL is not of the form `postgresql://user:password@host:port/database`",
                 "in a password, write `@` as %40, `/` as %2F and `%` as %25");
}

PGconn* connect(const std::string& url) {
  check_url(url);
  // The URL overrides what comes before it.
  const char* const keys[] = {"connect_timeout", "fallback_application_name", "dbname", "client_encoding",
                              nullptr};
  const char* const values[] = {std::getenv("PGCONNECT_TIMEOUT") == nullptr ? "5" : "", "pipe", url.c_str(),
                                "UTF8", nullptr};
  return PQconnectdbParams(keys, values, 1);
}

}  // namespace

Connection::Connection(const std::string& url) : connection_(connect(url), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) fail("cannot connect to PostgreSQL");
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  run("SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET extra_float_digits = 3; SET "
      "idle_in_transaction_session_timeout = 0");
}

void Connection::fail(std::string_view action, const PGresult* result) {
  const char* said = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view message = said != nullptr ? said : PQerrorMessage(connection_.get());
  JobError error(fmt::format("{}: {}", action, trim_spaces(message.substr(0, message.find('\n')))));
  if (const char* detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL))
    error.notes.push_back(fmt::format("note: {}", detail));
  if (const char* hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT))
    error.notes.push_back(fmt::format("hint: {}", hint));
  throw error;
}

Result Connection::checked(PGresult* result) {
  Result owned(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) fail("PostgreSQL", result);
  return owned;
}

Result Connection::run(const std::string& sql) {
  return checked(PQexec(connection_.get(), sql.c_str()));
}

Result Connection::run(const std::string& sql, std::initializer_list<std::string> values) {
  std::vector<const char*> texts;
  for (const std::string& value : values) texts.push_back(value.c_str());
  return checked(PQexecParams(connection_.get(), sql.c_str(), static_cast<int>(texts.size()), nullptr,
                              texts.data(), nullptr, nullptr, 0));
}

Result Connection::describe(const std::string& sql) {
  checked(PQprepare(connection_.get(), "", sql.c_str(), 0, nullptr));
  return checked(PQdescribePrepared(connection_.get(), ""));
}

std::string Connection::quote_value(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> quoted(
      PQescapeLiteral(connection_.get(), text.data(), text.size()), PQfreemem);
  if (quoted == nullptr) fail("PostgreSQL");
  return quoted.get();
}

void Connection::finish_command() {
  while (PGresult* result = PQgetResult(connection_.get())) checked(result);
}

std::string_view Connection::receive_copy() {
  message_.reset();
  char* message = nullptr;
  const int size = PQgetCopyData(connection_.get(), &message, 0);
  message_.reset(message);
  if (size > 0) return {message, static_cast<std::size_t>(size)};
  if (size != -1) fail("PostgreSQL");
  finish_command();
  return {};
}

void Connection::send_copy(std::string_view bytes) {
  if (PQputCopyData(connection_.get(), bytes.data(), static_cast<int>(bytes.size())) != 1) fail("PostgreSQL");
}

void Connection::end_copy() {
  if (PQputCopyEnd(connection_.get(), nullptr) != 1) fail("PostgreSQL");
  finish_command();
}

}  // namespace pipec::rt::postgres
