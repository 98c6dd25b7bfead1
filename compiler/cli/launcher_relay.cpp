#include "compiler/cli/launcher_relay.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "runtime/cluster/console.h"
#include "runtime/cluster/descriptors.h"
#include "runtime/cluster/wire.h"

namespace pipec {
namespace {

using Kind = rt::LauncherFrame::Kind;

/// This host's addresses but for loopback, each followed by a space.
std::string own_addresses() {
  std::string addresses;
  ifaddrs* interfaces = nullptr;
  getifaddrs(&interfaces);
  for (const ifaddrs* at = interfaces; at != nullptr; at = at->ifa_next) {
    const bool is_usable = (at->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP;
    if (!is_usable || at->ifa_addr == nullptr || at->ifa_addr->sa_family != AF_INET) continue;
    char text[INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(at->ifa_addr)->sin_addr, text, sizeof text);
    addresses += std::string(text) + " ";
  }
  freeifaddrs(interfaces);
  return addresses;
}

}  // namespace

Relay::Relay(int ranks, bool has_remote_ranks) : ranks_(ranks), has_remote_ranks_(has_remote_ranks) {
  std::random_device random;
  secret_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());

  sockaddr_in address{.sin_family = AF_INET,
                      .sin_addr = {htonl(has_remote_ranks ? INADDR_ANY : INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen for the ranks");
  }
  port_ = ntohs(address.sin_port);
}

Relay::~Relay() {
  end_ranks();
  close(listener_);
}

void Relay::end_ranks() {
  for (Connection& connection : connections_) hang_up(connection);
}

std::string Relay::invitation(bool wants_progress) const {
  return fmt::format("{} {} {:d} {} {}127.0.0.1", port_, secret_, wants_progress, isatty(STDOUT_FILENO),
                     has_remote_ranks_ ? own_addresses() : "");
}

bool Relay::serve(int wake, int milliseconds) {
  std::vector<pollfd> watched{{wake, POLLIN}, {listener_, POLLIN}};
  for (const Connection& connection : connections_) {
    watched.push_back({connection.is_ahead ? -1 : connection.socket, POLLIN});
  }
  if (poll(watched.data(), watched.size(), milliseconds) <= 0) return false;

  const std::int64_t news_before = news_;
  auto events = watched.begin() + 2;
  for (Connection& connection : connections_) {
    if ((events++)->revents != 0) receive(connection);
  }
  for (bool handled = true; handled;) {
    handled = false;
    for (Connection& connection : connections_) handled = handle_frames(connection) || handled;
  }

  const std::scoped_lock lock(progress_mutex_);
  connections_.remove_if([](const Connection& connection) { return connection.socket < 0; });
  if (watched[1].revents != 0) accept_connection();
  return news_ != news_before;
}

void Relay::accept_connection() {
  const int socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  if (socket < 0) return;
  rt::watch_host(socket);
  connections_.push_back({socket});
}

void Relay::receive(Connection& connection) {
  char bytes[1 << 16];
  const ssize_t size = read(connection.socket, bytes, sizeof bytes);
  if (size > 0) {
    connection.received.append(bytes, size);
  } else if (size == 0 || errno != EINTR) {
    has_silent_host_ = has_silent_host_ || (connection.is_rank && size < 0 && errno != ECONNRESET);
    hang_up(connection);
  }
}

bool Relay::handle_frames(Connection& connection) {
  std::string_view rest = connection.received;
  while (connection.socket >= 0 && rest.size() >= sizeof(rt::LauncherFrame)) {
    const auto frame = rt::WireReader(rest).plain<rt::LauncherFrame>();
    if (!connection.is_rank && (frame.kind != Kind::kHello || frame.size != secret_.size())) {
      hang_up(connection);
      break;
    }
    if (rest.size() < sizeof frame + frame.size) break;
    connection.is_ahead = !handle(connection, frame, rest.substr(sizeof frame, frame.size));
    if (connection.is_ahead) break;
    if (frame.kind != Kind::kProgress) ++news_;
    rest.remove_prefix(sizeof frame + frame.size);
  }
  const std::size_t handled = connection.received.size() - rest.size();
  connection.received.erase(0, handled);
  return handled > 0;
}

bool Relay::handle(Connection& connection, const rt::LauncherFrame& frame, std::string_view text) {
  switch (frame.kind) {
    case Kind::kHello:
      if (text != secret_) {
        hang_up(connection);
        break;
      }
      connection.is_rank = true;
      if (++ranks_met_ == ranks_) close(std::exchange(listener_, -1));
      break;
    case Kind::kReady:
      if (!has_lost_rank_ && ++ranks_ready_ == ranks_) order(rt::LauncherOrder::kGo);
      break;
    case Kind::kOutput:
      return print(STDOUT_FILENO, output_printed_, frame.number, text);
    case Kind::kError:
      return print(STDERR_FILENO, error_printed_, frame.number, text);
    case Kind::kProgress: {
      const std::scoped_lock lock(progress_mutex_);
      connection.progress = rt::WireReader(text).plain<rt::Progress>();
      break;
    }
    case Kind::kLastWords:
      last_words_ = text;
      break;
    case Kind::kFinished:
      status_ = static_cast<int>(frame.number);
      connection.is_done = true;
      break;
  }
  return true;
}

bool Relay::print(int descriptor, std::int64_t& printed, std::int64_t offset, std::string_view text) {
  if (output_error_ != 0) return true;
  if (offset > printed) return false;
  text.remove_prefix(std::min<std::size_t>(printed - offset, text.size()));
  printed += static_cast<std::int64_t>(text.size());
  end_stage();
  const int error = rt::write_to_console(descriptor, text);
  if (error != 0 && descriptor == STDOUT_FILENO) {
    output_error_ = error;
    interrupt();
  }
  return true;
}

// Several ranks print only between stages. Their next frames of progress would say so too late.
void Relay::end_stage() {
  if (ranks_ == 1) return;
  const std::scoped_lock lock(progress_mutex_);
  for (Connection& connection : connections_) connection.progress.running = false;
}

void Relay::hang_up(Connection& connection) {
  if (connection.is_rank) ++news_;
  has_lost_rank_ = has_lost_rank_ || (connection.is_rank && !connection.is_done);
  close(std::exchange(connection.socket, -1));
}

void Relay::interrupt() {
  order(rt::LauncherOrder::kInterrupt);
}

void Relay::order(rt::LauncherOrder order) {
  for (const Connection& connection : connections_) {
    if (connection.is_rank) send(connection.socket, &order, sizeof order, MSG_NOSIGNAL);
  }
}

bool Relay::is_over() const {
  return has_started() && std::ranges::all_of(connections_, [](const Connection& connection) {
           return !connection.is_rank || connection.is_done;
         });
}

bool Relay::has_gap() const {
  return std::ranges::any_of(connections_, &Connection::is_ahead);
}

std::vector<rt::Progress> Relay::progress() const {
  const std::scoped_lock lock(progress_mutex_);
  std::vector<rt::Progress> all;
  for (const Connection& connection : connections_) all.push_back(connection.progress);
  return all;
}

}  // namespace pipec
