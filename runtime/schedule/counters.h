// Totals that tasks add to on the side. What a node adds while it computes a partition counts once, when the
// whole partition has first been computed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace pipec::rt {

/// Makes a new counter, on the program's thread of every rank. After an action that changed its total,
/// whatever `notice` makes of that goes to standard error, once.
int make_counter(std::string name, std::function<std::string(std::int64_t total)> notice = {});

/// Within a task, adds on behalf of the node being computed. On the program's thread, adds at once.
void add_to_counter(int counter, std::int64_t amount);

std::vector<std::pair<std::string, std::int64_t>> counter_totals();

// For the scheduler.

/// What one node added for one partition.
struct Tally {
  std::int64_t dataset = 0;
  int partition = 0;
  std::vector<std::int64_t> amounts;  // By counter.
};

/// While it lives, this thread adds to the given Tally.
class TallyScope {
 public:
  explicit TallyScope(Tally* tally);
  TallyScope(const TallyScope&) = delete;
  ~TallyScope();

  static Tally* current();

 private:
  Tally* outer_;
};

void count_once(const Tally& tally);
void print_counter_notices();

}  // namespace pipec::rt
