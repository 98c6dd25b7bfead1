#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "runtime/memory/budget.h"

namespace pipec::rt {
namespace {

/// The least limit of a cgroup and its ancestors. In a container only some of them are visible.
std::size_t cgroup_limit(const std::string& mount, std::string group, const char* file) {
  std::size_t least = SIZE_MAX;
  while (true) {
    if (std::size_t limit = 0; std::ifstream(mount + group + "/" + file) >> limit) {
      least = std::min(least, limit);
    }
    const std::size_t slash = group.rfind('/');
    if (slash == std::string::npos) return least;
    group.resize(slash);
  }
}

std::size_t host_memory() {
  auto least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') && getline(groups, group)) {
    if (controllers.empty()) {
      least = std::min({least, cgroup_limit("/sys/fs/cgroup", group, "memory.max"),
                        cgroup_limit("/sys/fs/cgroup", group, "memory.high")});
    } else if (controllers.contains("memory")) {
      least = std::min(least, cgroup_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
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
