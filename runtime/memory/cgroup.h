#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipec::rt {

/// The folders that may hold a controller's limits for this process: those of its cgroup and of all above it,
/// in versions 1 and 2. In a container only some of them exist.
std::vector<std::string> cgroup_folders(std::string_view controller);

}  // namespace pipec::rt
