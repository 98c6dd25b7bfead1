#include "runtime/schedule/capacity.h"

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/wire.h"
#include "runtime/memory/budget.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

Capacity agreed;

}  // namespace

void agree_on_capacity() {
  const auto all = cluster().all_gather(WireWriter().count(memory_budget()).number(thread_count()).take());
  for (const int rank : cluster().living()) {
    WireReader wire(*all[rank]);
    agreed.least_budget = std::min(agreed.least_budget, wire.number());
    agreed.most_threads = std::max(agreed.most_threads, wire.number<int>());
  }
}

const Capacity& capacity() {
  return agreed;
}

}  // namespace pipec::rt
