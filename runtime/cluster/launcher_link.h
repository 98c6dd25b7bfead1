#pragma once

#include <cstdint>
#include <mutex>
#include <semaphore>
#include <string_view>

#include "runtime/cluster/launcher_protocol.h"

namespace pipec::rt {

/// A rank's connection to `pipec run --ranks`. It lasts until the process ends, and keeps up its heartbeat.
class LauncherLink {
 public:
  /// Null if the job was started in some other way.
  static LauncherLink* open();

  void send(LauncherFrame::Kind kind, std::int64_t number = 0, std::string_view text = {});
  /// Returns once every rank has started. Until then the launcher may still start the job afresh.
  void wait_for_all_ranks();

  bool wants_progress() const { return wants_progress_; }
  bool has_terminal() const { return has_terminal_; }

 private:
  LauncherLink(int socket, bool wants_progress, bool has_terminal)
      : socket_(socket), wants_progress_(wants_progress), has_terminal_(has_terminal) {}
  void send_progress();
  void beat_and_obey(int timeout_seconds);

  int socket_;
  bool wants_progress_;
  bool has_terminal_;
  std::mutex sending_;
  std::binary_semaphore go_{0};
};

}  // namespace pipec::rt
