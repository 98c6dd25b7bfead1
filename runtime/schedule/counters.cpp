#include "runtime/schedule/counters.h"

#include <map>
#include <set>

#include "runtime/abi/error.h"
#include "runtime/abi/value.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

struct Counter {
  std::string name;
  std::function<std::string(std::int64_t)> notice;
  std::int64_t total = 0;
  std::int64_t noticed_total = 0;
};

struct Counters {
  std::vector<Counter> all;
  std::map<std::string, int, std::less<>> named;
  std::set<std::pair<std::int64_t, int>> counted;  // Datasets and their partitions.
};

Counters& counters() {
  static auto* const instance = new Counters();
  return *instance;
}

thread_local Tally* current_tally = nullptr;

Counter& counter_at(std::int64_t id, Site site = nullptr) {
  if (id < 0 || std::cmp_greater_equal(id, counters().all.size())) {
    throw JobError("this Counter was not made by `counter`", site);
  }
  return counters().all[id];
}

void add_checked(std::int64_t& total, std::int64_t amount, const Counter& counter, Site site = nullptr) {
  if (__builtin_add_overflow(total, amount, &total)) {
    throw JobError("integer overflow in the counter \"" + counter.name + "\"", site);
  }
}

[[gnu::noinline]] void add_carefully(std::int64_t id, std::int64_t amount, Site site) {
  Counter& counter = counter_at(id, site);
  if (current_tally == nullptr) return add_checked(counter.total, amount, counter, site);
  std::vector<std::int64_t>& amounts = current_tally->amounts;
  if (std::cmp_greater_equal(id, amounts.size())) amounts.resize(id + 1);
  add_checked(amounts[id], amount, counter, site);
}

/// A row loop may call it for every row.
void add(std::int64_t id, std::int64_t amount, Site site) {
  Tally* const tally = current_tally;
  std::int64_t sum = 0;
  if (tally == nullptr || static_cast<std::size_t>(id) >= tally->amounts.size() ||
      __builtin_add_overflow(tally->amounts[id], amount, &sum)) {
    return add_carefully(id, amount, site);
  }
  tally->amounts[id] = sum;
}

}  // namespace

int make_counter(std::string name, std::function<std::string(std::int64_t)> notice) {
  counters().all.push_back({std::move(name), std::move(notice)});
  return static_cast<int>(counters().all.size()) - 1;
}

void add_to_counter(int counter, std::int64_t amount) {
  add(counter, amount, nullptr);
}

std::vector<std::pair<std::string, std::int64_t>> counter_totals() {
  std::vector<std::pair<std::string, std::int64_t>> totals;
  for (const Counter& counter : counters().all) totals.emplace_back(counter.name, counter.total);
  return totals;
}

TallyScope::TallyScope(Tally* tally) : outer_(std::exchange(current_tally, tally)) {}

TallyScope::~TallyScope() {
  current_tally = outer_;
}

Tally* TallyScope::current() {
  return current_tally;
}

void count_once(const Tally& tally) {
  if (!counters().counted.emplace(tally.dataset, tally.partition).second) return;
  for (std::size_t id = 0; id < tally.amounts.size(); ++id) {
    Counter& counter = counters().all[id];
    add_checked(counter.total, tally.amounts[id], counter);
  }
}

void print_counter_notices() {
  for (Counter& counter : counters().all) {
    if (!counter.notice || std::exchange(counter.noticed_total, counter.total) == counter.total) continue;
    std::string text = counter.notice(counter.total);
    if (!text.empty()) print_notice(text.ends_with('\n') ? text : text + '\n');
  }
}

extern "C" {

std::int64_t pipe_counter(const String* name) {
  const auto [entry, is_new] = counters().named.try_emplace(std::string(name->view()));
  if (is_new) entry->second = make_counter(entry->first);
  return entry->second;
}

void pipe_counter_add(std::int64_t id, std::int64_t amount, Site site) {
  add(id, amount, site);
}

std::int64_t pipe_counter_value(std::int64_t id, Site site) {
  return counter_at(id, site).total;
}

}  // extern "C"

}  // namespace pipec::rt
