#pragma once

#include <string_view>
#include <thread>

namespace pipec::rt {

/// If a native needs a module that is slow to load, loads it on the thread that this gives.
std::jthread preload_for_native(std::string_view symbol);

}  // namespace pipec::rt
