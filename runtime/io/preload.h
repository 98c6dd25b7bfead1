#pragma once

#include <string_view>
#include <thread>

namespace pipec::rt {

/// If a native needs a module that is slow to load, starts loading it. The thread that this gives ends when
/// that has.
std::jthread preload_for_native(std::string_view symbol);

}  // namespace pipec::rt
