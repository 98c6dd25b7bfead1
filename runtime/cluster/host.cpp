#include "runtime/cluster/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>

namespace pipec::rt {
namespace {

int cores_worth(long quota, long period) {
  return quota > 0 && period > 0 ? static_cast<int>((quota + period - 1) / period) : 0;
}

int quota_of_version_1() {
  long quota = 0;
  long period = 0;
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  return cores_worth(quota, period);
}

/// The tightest limit of this process's cgroup and those above it.
int cgroup_quota() {
  std::ifstream groups("/proc/self/cgroup");
  std::string path;
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) path = line.substr(3);
  }
  int tightest = quota_of_version_1();
  while (true) {
    long quota = 0;
    long period = 0;
    std::ifstream("/sys/fs/cgroup" + path + "/cpu.max") >> quota >> period;
    const int cores = cores_worth(quota, period);
    if (cores > 0 && (tightest == 0 || cores < tightest)) tightest = cores;
    const std::size_t last_slash = path.rfind('/');
    if (last_slash == std::string::npos) return tightest;
    path.resize(last_slash);
  }
}

}  // namespace

Host Host::here() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  cpu_set_t mask{};
  const bool known = sched_getaffinity(0, sizeof mask, &mask) == 0;
  const int cores = known ? CPU_COUNT(&mask) : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return {name, std::string(reinterpret_cast<const char*>(&mask), sizeof mask), std::max(cores, 1),
          cgroup_quota()};
}

}  // namespace pipec::rt
