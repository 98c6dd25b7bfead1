#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pipec::rt {

/// Does a step for each path, many at a time. It is for steps that mostly wait, as a sync or a remote copy
/// does. If any fails, it throws once all have stopped. A step that is often quick should say how many are
/// worth a thread.
void for_each_overlapped(const std::vector<std::string>& paths,
                         const std::function<void(const std::string&)>& step,
                         std::size_t steps_per_thread = 1);

}  // namespace pipec::rt
