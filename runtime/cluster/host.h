// What this process may use of its machine.
#pragma once

#include <string>

namespace pipec::rt {

struct Host {
  static Host here();

  std::string name;
  std::string affinity;  // The mask, as bytes.
  int cores = 1;         // In the mask.
  int quota = 0;         // The cores' worth of time that the cgroup allows, or 0 for no limit.
};

}  // namespace pipec::rt
