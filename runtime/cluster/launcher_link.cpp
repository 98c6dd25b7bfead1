#include "runtime/cluster/launcher_link.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <string>
#include <thread>

#include "runtime/cluster/descriptors.h"
#include "runtime/cluster/wire.h"
#include "runtime/report/progress.h"

namespace pipec::rt {
namespace {

/// A socket connected to the address, or -1.
int connect_to(const std::string& host, std::uint16_t port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, host.c_str(), &address.sin_addr) != 1) return -1;
  const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  const timeval patience{.tv_sec = 3};
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(connection);
    return -1;
  }
  const timeval forever{};
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &forever, sizeof forever);
  const int on = 1;
  setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  watch_host(connection);
  return connection;
}

int heartbeat_timeout_seconds() {
  constexpr int kDefault = 60;
  const char* setting = std::getenv("PIPEC_HEARTBEAT_TIMEOUT");
  const int seconds = setting != nullptr ? std::atoi(setting) : 0;
  return seconds > 0 ? seconds : kDefault;
}

}  // namespace

LauncherLink* LauncherLink::open() {
  const char* setting = std::getenv(kLauncherVariable);
  if (setting == nullptr) return nullptr;
  std::istringstream fields(setting);
  unsetenv(kLauncherVariable);  // Programs that the job runs are not its ranks.

  std::uint16_t port = 0;
  std::string secret;
  bool wants_progress = false;
  bool has_terminal = false;
  fields >> port >> secret >> wants_progress >> has_terminal;
  for (std::string host; fields >> host;) {
    const int connection = connect_to(host, port);
    if (connection < 0) continue;
    auto* link = new LauncherLink(connection, wants_progress, has_terminal);
    link->send(LauncherFrame::Kind::kHello, 0, secret);
    std::thread([link, timeout = heartbeat_timeout_seconds()] { link->beat_and_obey(timeout); }).detach();
    if (wants_progress) std::thread([link] { link->send_progress(); }).detach();
    return link;
  }
  throw JobError("this rank cannot reach `pipec run --ranks` on port " + std::to_string(port));
}

void LauncherLink::send(LauncherFrame::Kind kind, std::int64_t number, std::string_view text) {
  const std::scoped_lock lock(sending_);
  do {
    const std::string_view piece = text.substr(0, LauncherFrame::kMaxSize);
    const LauncherFrame frame{kind, static_cast<std::uint32_t>(piece.size()), number};
    write_fully(socket_, std::string(reinterpret_cast<const char*>(&frame), sizeof frame).append(piece));
    number += frame.size;
    text.remove_prefix(frame.size);
  } while (!text.empty());
}

void LauncherLink::wait_for_all_ranks() {
  send(LauncherFrame::Kind::kReady);
  go_.acquire();
}

void LauncherLink::send_progress() {
  constexpr useconds_t kPeriodMicroseconds = 200'000;
  while (true) {
    usleep(kPeriodMicroseconds);
    send(LauncherFrame::Kind::kProgress, 0, WireWriter().plain(current_progress()).take());
  }
}

// Each beat puts off a timer that would kill the process. The kernel keeps that timer, so it also ends a
// rank that is stopped or frozen, on whichever host, and the others then see an ordinary loss.
void LauncherLink::beat_and_obey(int timeout_seconds) {
  constexpr int kBeatMilliseconds = 250;
  sigevent expiry{};
  expiry.sigev_notify = SIGEV_SIGNAL;
  expiry.sigev_signo = SIGKILL;
  timer_t timer{};
  timer_create(CLOCK_MONOTONIC, &expiry, &timer);

  while (true) {
    const itimerspec deadline{.it_value = {.tv_sec = timeout_seconds}};
    timer_settime(timer, 0, &deadline, nullptr);
    pollfd readable{.fd = socket_, .events = POLLIN};
    if (poll(&readable, 1, kBeatMilliseconds) <= 0) continue;

    LauncherOrder order{};
    if (read(socket_, &order, sizeof order) <= 0) {
      kill(getpid(), SIGKILL);
    } else if (order == LauncherOrder::kGo) {
      go_.release();
    } else {
      kill(getpid(), SIGINT);
    }
  }
}

}  // namespace pipec::rt
