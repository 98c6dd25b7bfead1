// SQLite cannot hand one transaction's view to another, so readers get the same view in one of two ways.
//
// With a write-ahead log, a reader holds up nobody. All connections begin together, when the query is
// planned, and their transactions last as long as its RDD.
//
// Otherwise a reader keeps writers from committing. So the connections begin when a stage first reads, and
// end with it.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "runtime/io/databases/sqlite/connection.h"

namespace pipec::rt::sqlite {

class Snapshot {
 public:
  /// Collective.
  explicit Snapshot(std::string url);

  /// The calling worker's own.
  Connection& connection();
  /// Collective. Fails if partitions that belong together have seen different rows.
  void end_stage();

 private:
  bool begin_together();
  void begin();
  void end();

  std::string url_;
  std::vector<Connection> connections_;
  std::vector<std::thread::id> users_;  // In this stage.
  bool has_log_ = false;
  bool has_begun_ = false;
  std::set<std::string> last_counters_;
  std::mutex mutex_;
};

}  // namespace pipec::rt::sqlite
