#include "runtime/memory/cgroup.h"

#include <fmt/format.h>

#include <fstream>

namespace pipec::rt {

std::vector<std::string> cgroup_folders(std::string_view controller) {
  std::vector<std::string> folders;
  std::ifstream groups("/proc/self/cgroup");
  std::string id;
  std::string controllers;  // Empty in version 2.
  std::string group;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') && getline(groups, group)) {
    const bool is_listed = fmt::format(",{},", controllers).contains(fmt::format(",{},", controller));
    if (!is_listed && !controllers.empty()) continue;
    const std::string mount = is_listed ? fmt::format("/sys/fs/cgroup/{}", controller) : "/sys/fs/cgroup";
    if (!group.ends_with('/')) group += '/';
    for (std::size_t slash = 0; slash != std::string::npos; slash = group.find('/', slash + 1)) {
      folders.push_back(mount + group.substr(0, slash + 1));
    }
  }
  return folders;
}

}  // namespace pipec::rt
