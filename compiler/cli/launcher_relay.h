#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cluster/launcher_protocol.h"
#include "runtime/report/progress.h"

namespace pipec {

/// The launcher's end of the ranks' connections. It starts the ranks together, prints each byte of their
/// output once, and learns whether the job finished.
class Relay {
 public:
  /// It listens only on loopback unless `has_remote_ranks`.
  Relay(int ranks, bool has_remote_ranks);
  Relay(const Relay&) = delete;
  ~Relay();

  /// The value of rt::kLauncherVariable that leads a rank here.
  std::string invitation(bool wants_progress) const;

  /// Handles what the ranks send, waiting for some until `wake` is readable or the time is up. Gives whether
  /// there was news: a rank's end, or any frame but one of progress, which a stuck job sends too.
  bool serve(int wake, int milliseconds);
  void interrupt();
  void end_ranks();

  int ranks_met() const { return ranks_met_; }
  bool has_started() const { return ranks_ready_ == ranks_; }
  bool has_lost_rank() const { return has_lost_rank_; }
  /// Whether every rank has finished or is lost.
  bool is_over() const;
  /// Whether a rank's output waits for bytes that an earlier printer has not delivered.
  bool has_gap() const;
  /// A host stopped answering. MPI does not notice that, so the job cannot go on.
  bool has_silent_host() const { return has_silent_host_; }

  std::optional<int> status() const { return status_; }
  const std::string& last_words() const { return last_words_; }
  /// The errno with which writing to standard output failed, or 0.
  int output_error() const { return output_error_; }
  /// Thread-safe.
  std::vector<rt::Progress> progress() const;

 private:
  struct Connection {
    int socket;
    std::string received;
    bool is_rank = false;
    bool is_done = false;
    bool is_ahead = false;  // Its next frame is output that must wait.
    rt::Progress progress;
  };

  void accept_connection();
  void receive(Connection& connection);
  bool handle_frames(Connection& connection);
  bool handle(Connection& connection, const rt::LauncherFrame& frame, std::string_view text);
  bool print(int descriptor, std::int64_t& printed, std::int64_t offset, std::string_view text);
  void end_stage();
  void hang_up(Connection& connection);
  void order(rt::LauncherOrder order);

  const int ranks_;
  const bool has_remote_ranks_;
  std::string secret_;
  int listener_ = -1;
  std::uint16_t port_ = 0;
  mutable std::mutex progress_mutex_;
  std::list<Connection> connections_;

  std::int64_t news_ = 0;
  int ranks_met_ = 0;
  int ranks_ready_ = 0;
  bool has_lost_rank_ = false;
  bool has_silent_host_ = false;
  std::int64_t output_printed_ = 0;
  std::int64_t error_printed_ = 0;
  int output_error_ = 0;
  std::optional<int> status_;
  std::string last_words_;
};

}  // namespace pipec
