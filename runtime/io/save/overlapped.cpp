#include "runtime/io/save/overlapped.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace pipec::rt {

void for_each_overlapped(const std::vector<std::string>& paths,
                         const std::function<void(const std::string&)>& step, std::size_t steps_per_thread) {
  constexpr std::size_t kMostAtOnce = 16;
  std::atomic<std::size_t> next = 0;
  const auto take_steps = [&] {
    for (std::size_t i = next++; i < paths.size(); i = next++) step(paths[i]);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < std::min(paths.size() / steps_per_thread, kMostAtOnce); ++i)
    helpers.push_back(std::async(std::launch::async, take_steps));
  take_steps();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace pipec::rt
