#include "runtime/io/databases/sqlite/snapshot.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/io/databases/database.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt::sqlite {
namespace {

std::string value_of(Connection& connection, const std::string& sql) {
  Statement statement(connection, sql);
  statement.step();
  return reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), 0));
}

/// It differs from one call to the next if another connection has committed.
std::string version_of(Connection& connection) {
  return value_of(connection, "PRAGMA data_version");
}

/// Without a log, each commit counts in the file's header. Closing a descriptor of our own would drop the
/// locks.
std::string change_counter(Connection& connection) {
  constexpr int kOffset = 24;
  std::string counter(sizeof(std::uint32_t), '\0');
  sqlite3_file* file = nullptr;
  connection.check(
      sqlite3_file_control(connection.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
  file->pMethods->xRead(file, counter.data(), static_cast<int>(counter.size()), kOffset);
  return counter;
}

/// Collective. The different answers that are not empty.
std::set<std::string> answers_of_ranks(std::string mine) {
  std::set<std::string> answers;
  for (const std::optional<std::string>& answer : cluster().all_gather(std::move(mine))) {
    if (answer && !answer->empty()) answers.insert(*answer);
  }
  return answers;
}

}  // namespace

Snapshot::Snapshot(std::string url) : url_(std::move(url)) {
  on_every_rank([&] {
    for (int i = 0; i < thread_count(); ++i) connections_.emplace_back(url_, Connection::Access::kRead);
  });
  has_log_ =
      decide([&](bool /*repeated*/) { return value_of(connections_[0], "PRAGMA journal_mode"); }) == "wal";
  if (!has_log_ || begin_together()) return;

  // Writers are busy, so they are kept out for a moment.
  std::optional<Connection> gate;
  decide([&](bool /*repeated*/) {
    gate.emplace(url_, Connection::Access::kWrite).run("BEGIN IMMEDIATE");
    return std::string();
  });
  if (!begin_together()) fail_changed_file(path_of(url_));
}

/// Gives false if there was a commit meanwhile.
bool Snapshot::begin_together() {
  std::optional<Connection> witness;
  std::string before;
  on_every_rank([&] { before = version_of(witness.emplace(url_, Connection::Access::kRead)); });
  on_every_rank([&] {
    end();
    begin();
  });
  bool has_changed = false;
  on_every_rank([&] { has_changed = !witness || version_of(*witness) != before; });
  return answers_of_ranks(has_changed ? "changed" : "").empty();
}

void Snapshot::begin() {
  has_begun_ = true;
  for (Connection& connection : connections_) connection.run("BEGIN; PRAGMA schema_version");
}

void Snapshot::end() {
  has_begun_ = false;
  for (Connection& connection : connections_) {
    if (sqlite3_get_autocommit(connection.get()) == 0) connection.run("COMMIT");
  }
}

Connection& Snapshot::connection() {
  const std::scoped_lock lock(mutex_);
  if (!has_begun_) begin();
  const std::size_t user = std::ranges::find(users_, std::this_thread::get_id()) - users_.begin();
  if (user == users_.size()) users_.push_back(std::this_thread::get_id());
  return connections_.at(user);
}

void Snapshot::end_stage() {
  users_.clear();
  if (has_log_) return;
  std::string counter;
  on_every_rank([&] {
    if (has_begun_) counter = change_counter(connections_[0]);
    end();
  });
  std::set<std::string> counters = answers_of_ranks(counter);
  // After a loss, a stage may be rebuilding partitions that belong with an earlier one's.
  if (std::cmp_less(cluster().living().size(), rank_count())) counters.merge(last_counters_);
  if (counters.size() > 1) fail_changed_file(path_of(url_));
  last_counters_ = std::move(counters);
}

}  // namespace pipec::rt::sqlite
