#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "runtime/memory/budget.h"
#include "runtime/memory/cgroup.h"

namespace pipec::rt {
namespace {

std::size_t host_memory() {
  auto least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::string& folder : cgroup_folders("memory")) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(folder + file) >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

std::size_t default_memory_budget(int ranks_on_host) {
  // Code, stacks, MPI and the program's own values lie outside the budget.
  constexpr std::size_t kFixedCost = 96 << 20;
  constexpr std::size_t kSmallestBudget = 16 << 20;

  std::size_t share = host_memory() / std::max(ranks_on_host, 1);
  if (rlimit address_space{}; getrlimit(RLIMIT_AS, &address_space) == 0) {
    share = std::min<std::size_t>(share, address_space.rlim_cur / 2);
  }
  return std::max((share - std::min(share, kFixedCost)) / 5 * 3, kSmallestBudget);
}

}  // namespace pipec::rt
