#include "runtime/cluster/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>

#include "runtime/memory/cgroup.h"

namespace pipec::rt {
namespace {

/// The tightest limit on this process's time, in cores, or 0.
int cgroup_quota() {
  int tightest = 0;
  for (const std::string& folder : cgroup_folders("cpu")) {
    long quota = 0;
    long period = 0;
    if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
      std::ifstream(folder + "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const auto cores = static_cast<int>((quota + period - 1) / period);
    if (tightest == 0 || cores < tightest) tightest = cores;
  }
  return tightest;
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
