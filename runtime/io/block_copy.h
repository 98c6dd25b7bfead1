#pragma once

#include <cstddef>
#include <string_view>

namespace pipec::rt {

/// Serves a stream's `read` from the blocks that it makes. `refill` puts the next in `ready`, which has run
/// empty, or gives false at the end.
std::size_t copy_from_blocks(std::string_view& ready, char* into, std::size_t size, const auto& refill) {
  std::size_t written = 0;
  while (written < size && (!ready.empty() || refill())) {
    const std::size_t copied = ready.copy(into + written, size - written);
    ready.remove_prefix(copied);
    written += copied;
  }
  return written;
}

}  // namespace pipec::rt
