// The ranks of a job: one, or as many as a launcher started.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/cluster/console.h"
#include "runtime/cluster/host.h"
#include "runtime/cluster/transport.h"

namespace pipec::rt {

/// Thrown on every survivor by a round that did not take place. `Cluster::living` says who is left.
struct RoundFailed {};

/// How a job ended on a rank.
struct Ending {
  int status = 0;
  std::string error;
};

/// Ranks talk only in rounds, in which all that live take part. Every round has the same outcome on all of
/// them, so they always stand at the same point of the program, and none has a role that another cannot take
/// over. Only the program's thread may use it.
class Cluster {
 public:
  /// Connects to the other ranks, if a launcher started this process.
  void join();

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(hosts_.size()); }
  /// In rising order.
  const std::vector<int>& living() const { return living_; }
  bool is_living(int rank) const;
  /// The lowest living rank prints, and acts on the outside world.
  bool is_leader() const { return living_.front() == rank_; }
  /// Whether a rank could be lost now and the job go on.
  bool can_recover() const { return living_.size() > 1 && transport_->survives_losses(); }

  /// Since the ranks met.
  std::int64_t microseconds() const;

  const Host& host_of(int rank) const { return hosts_[rank]; }
  int ranks_on_this_host() const;
  /// A rank's fair share of its host's cores.
  int cores_of(int rank) const;
  /// Where `rank` may keep copies: on another host if there is one. Each `choice` gives the next such rank.
  int partner_of(int rank, int choice = 0) const;
  /// Whether a copy on `other` is no safeguard for what `rank` holds.
  bool shares_fate(int other, int rank) const;

  /// One round: sends each living rank its messages, and gives those that each sent. May throw RoundFailed.
  Mail exchange(Mail mail, std::span<const Freight> freight);
  /// What every rank gave, by rank, and nothing for the dead. It goes on through losses.
  std::vector<std::optional<std::string>> all_gather(const std::string& mine);
  /// Makes whichever round the others are in throw an error that only this rank has met.
  [[noreturn]] void fail_everywhere(const JobError& error);

  /// Tells the ranks that are still working towards the next round that a task of this partition has failed.
  void announce_failure(int partition);
  /// The earliest that another rank has newly announced, if any. Cheap enough for every batch of rows.
  std::optional<int> poll_failure();

  /// All ranks must print the same.
  void print(Stream stream, std::string_view text);
  /// Gets out what has been printed, before a long wait. All ranks call it at once.
  void flush_output();
  Console& console() { return console_; }
  /// Whether anyone watches the job's progress on a terminal.
  bool shows_progress() const;
  /// Null unless `pipec run --ranks` started the job.
  LauncherLink* launcher() const { return launcher_; }

  /// Waits until the job has ended on every rank, and gives the ending that counts.
  Ending agree_on_ending(Ending mine);
  /// Gets all output out. A launched process then ends; another returns.
  void leave(int status);

 private:
  enum class Purpose : char { kWork, kFail, kEnd };

  bool try_round(Mail& mail, Purpose purpose, const std::string& detail,
                 std::span<const Freight> freight = {});
  void throw_if_any_stopped(const Mail& mail);
  void meet_peers();
  void choose_printers();

  Transport* transport_ = nullptr;
  LauncherLink* launcher_ = nullptr;
  Console console_{nullptr};
  std::int64_t start_microseconds_ = 0;
  std::int64_t next_poll_microseconds_ = 0;
  std::uint32_t rounds_ = 0;
  int rank_ = 0;
  std::vector<int> living_{0};
  std::vector<Host> hosts_{1};
  std::optional<Ending> ending_elsewhere_;
};

Cluster& cluster();

}  // namespace pipec::rt
