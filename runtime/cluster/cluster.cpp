#include "runtime/cluster/cluster.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <numeric>

#include "runtime/cluster/kill_points.h"
#include "runtime/cluster/launcher_link.h"
#include "runtime/cluster/wire.h"
#include "runtime/report/progress_bars.h"
#include "runtime/values/module_loader.h"

namespace pipec::rt {
namespace {

bool has_peers() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  return size != nullptr ? std::string_view(size) != "1" : std::getenv("PMIX_RANK") != nullptr;
}

Transport* start_transport() {
  setenv("UCX_MEM_EVENTS", "no", /*replace=*/0);  // Or merely loading MPI takes 400 ms.
  return PIPE_MODULE_FUNCTION("mpi", pipe_start_mpi)();
}

Ending read_ending(std::string_view bytes) {
  WireReader reader(bytes);
  const int status = reader.number<int>();
  return {status, std::string(reader.text())};
}

}  // namespace

Cluster& cluster() {
  static auto* const instance = new Cluster();
  return *instance;
}

void Cluster::join() {
  hosts_[0] = Host::here();
  launcher_ = LauncherLink::open();
  console_ = Console(launcher_);
  if (has_peers()) transport_ = start_transport();
  if (launcher_ != nullptr) launcher_->wait_for_all_ranks();
  if (transport_ != nullptr) meet_peers();
  start_microseconds_ += microseconds();
}

void Cluster::meet_peers() {
  rank_ = transport_->rank();
  living_.resize(transport_->size());
  std::iota(living_.begin(), living_.end(), 0);
  choose_printers();
  arm_kill_points(rank_);

  const Host here = hosts_[0];
  hosts_.assign(living_.size(), Host{});
  const auto all = all_gather(
      WireWriter().text(here.name).text(here.affinity).number(here.cores).number(here.quota).take());
  for (const int rank : living_) {
    WireReader reader(*all[rank]);
    hosts_[rank] = {std::string(reader.text()), std::string(reader.text()), reader.number<int>(),
                    reader.number<int>()};
  }
}

// Unless it is given `--output :raw`, mpirun holds back the start of a line, and puts it before whatever the
// same rank writes next, to either stream. So under a user's mpirun the two streams come from two ranks.
void Cluster::choose_printers() {
  console_.set_role(is_leader(), launcher_ != nullptr ? is_leader() : living_.back() == rank_);
}

bool Cluster::is_living(int rank) const {
  return std::ranges::binary_search(living_, rank);
}

int Cluster::ranks_on_this_host() const {
  return static_cast<int>(std::ranges::count(hosts_, hosts_[rank_].name, &Host::name));
}

int Cluster::cores_of(int rank) const {
  const Host& own = hosts_[rank];
  int on_host = 0;
  int on_same_cores = 0;
  for (const Host& other : hosts_) {
    on_host += other.name == own.name ? 1 : 0;
    on_same_cores += other.name == own.name && other.affinity == own.affinity ? 1 : 0;
  }
  const int share = (own.cores + on_same_cores - 1) / on_same_cores;
  return own.quota == 0 ? share : std::min(share, (own.quota + on_host - 1) / on_host);
}

int Cluster::partner_of(int rank, int choice) const {
  std::vector<int> candidates = living_;
  std::erase_if(candidates, [&](int other) { return hosts_[other].name == hosts_[rank].name; });
  if (candidates.empty()) std::ranges::remove_copy(living_, std::back_inserter(candidates), rank);
  return candidates[(rank + choice) % candidates.size()];
}

bool Cluster::shares_fate(int other, int rank) const {
  const auto is_neighbour = [&](int peer) { return hosts_[peer].name == hosts_[rank].name; };
  return other == rank || (is_neighbour(other) && !std::ranges::all_of(living_, is_neighbour));
}

// Each rank's messages end with one that says why it has come to the round.
bool Cluster::try_round(Mail& mail, Purpose purpose, const std::string& detail,
                        std::span<const Freight> freight) {
  std::string note = static_cast<char>(purpose) + detail;
  try {
    console_.flush();
  } catch (const JobError& error) {
    note = static_cast<char>(Purpose::kFail) + WireWriter().error(error).take();
  }
  for (const int rank : living_) mail[rank].push_back(note);
  if (transport_ == nullptr) return true;

  kill_point("round");
  ++rounds_;
  const std::vector<int> before = living_;
  if (transport_->exchange(mail, freight, living_)) {
    console_.confirm();
    return true;
  }
  choose_printers();
  for (const int rank : before) {
    if (is_living(rank)) continue;
    const std::string place = hosts_[rank].name.empty() ? "" : " on " + hosts_[rank].name;
    console_.write(Stream::kError, "pipec: lost rank " + std::to_string(rank) + place + "; " +
                                       std::to_string(living_.size()) + " of " + std::to_string(size()) +
                                       " go on\n");
  }
  kill_point("recovery");
  return false;
}

void Cluster::throw_if_any_stopped(const Mail& mail) {
  for (const int rank : living_) {
    const std::string_view note = mail[rank].back();
    const auto purpose = static_cast<Purpose>(note.front());
    if (purpose == Purpose::kFail) throw WireReader(note.substr(1)).error();
    if (purpose == Purpose::kEnd) {
      if (Ending ending = read_ending(note.substr(1)); ending.status != 0) ending_elsewhere_ = ending;
      throw JobError("rank " + std::to_string(rank) + " ended the job before the others");
    }
  }
}

Mail Cluster::exchange(Mail mail, std::span<const Freight> freight) {
  if (!try_round(mail, Purpose::kWork, "", freight)) throw RoundFailed();
  throw_if_any_stopped(mail);
  for (const int rank : living_) mail[rank].pop_back();
  return mail;
}

std::vector<std::optional<std::string>> Cluster::all_gather(const std::string& mine) {
  Mail mail;
  do {
    mail.assign(size(), {});
    for (const int rank : living_) mail[rank].push_back(mine);
  } while (!try_round(mail, Purpose::kWork, ""));
  throw_if_any_stopped(mail);

  std::vector<std::optional<std::string>> all(size());
  for (const int rank : living_) all[rank] = std::move(mail[rank].front());
  return all;
}

void Cluster::fail_everywhere(const JobError& error) {
  Mail mail;
  do {
    mail.assign(size(), {});
  } while (!try_round(mail, Purpose::kFail, WireWriter().error(error).take()));
  throw_if_any_stopped(mail);
  throw error;
}

void Cluster::announce_failure(int partition) {
  if (transport_ != nullptr) transport_->send_hint(std::int64_t{partition} << 32 | rounds_, living_);
}

std::optional<int> Cluster::poll_failure() {
  constexpr std::int64_t kPeriodMicroseconds = 50'000;
  if (transport_ == nullptr || microseconds() < next_poll_microseconds_) return std::nullopt;
  next_poll_microseconds_ = microseconds() + kPeriodMicroseconds;

  std::optional<int> earliest;
  for (const std::int64_t hint : transport_->receive_hints(living_)) {
    const auto partition = static_cast<int>(hint >> 32);
    if (static_cast<std::uint32_t>(hint) == rounds_)
      earliest = std::min(partition, earliest.value_or(partition));
  }
  return earliest;
}

void Cluster::print(Stream stream, std::string_view text) {
  constexpr std::size_t kMostUnconfirmedBytes = 1 << 20;
  console_.write(stream, text);
  if (console_.unconfirmed_bytes() >= kMostUnconfirmedBytes) all_gather("");
}

void Cluster::flush_output() {
  if (console_.unconfirmed_bytes() > 0) all_gather("");
}

bool Cluster::shows_progress() const {
  return launcher_ != nullptr ? launcher_->wants_progress() : size() == 1 && ProgressBars::possible();
}

std::int64_t Cluster::microseconds() const {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000 + now.tv_nsec / 1000 - start_microseconds_;
}

// A rank that fails alone comes here early. Its round stops the others, which may need more to clean up.
Ending Cluster::agree_on_ending(Ending mine) {
  if (ending_elsewhere_) mine = *ending_elsewhere_;
  while (true) {
    Mail mail(size());
    if (!try_round(mail, Purpose::kEnd, WireWriter().number(mine.status).text(mine.error).take())) continue;

    bool all_ended = true;
    Ending first_failure;
    for (const int rank : living_) {
      const std::string_view note = mail[rank].back();
      const auto purpose = static_cast<Purpose>(note.front());
      all_ended = all_ended && purpose == Purpose::kEnd;
      if (purpose == Purpose::kEnd && first_failure.status == 0) first_failure = read_ending(note.substr(1));
      if (purpose == Purpose::kFail && mine.status == 0)
        mine = {1, WireReader(note.substr(1)).error().render()};
    }
    if (all_ended) return first_failure;
  }
}

void Cluster::leave(int status) {
  kill_point("exit");
  agree_on_ending({});
  if (launcher_ != nullptr) launcher_->send(LauncherFrame::Kind::kFinished, status);
  // The launcher reports the status itself, and mpirun would add a complaint of its own.
  const int process_status = launcher_ != nullptr ? 0 : status;
  if (transport_ != nullptr) transport_->leave(process_status);
  if (launcher_ != nullptr) std::_Exit(process_status);
}

}  // namespace pipec::rt
