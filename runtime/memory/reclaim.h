// What the budget takes memory back from when it is exceeded.
#pragma once

#include <cstdint>
#include <memory>

namespace pipec::rt {

class Reclaimable {
 public:
  virtual ~Reclaimable() = default;
  /// Called at most once, on whichever thread needs the memory. It must not take a Buffer.
  virtual void reclaim() = 0;
};

/// All that can be evicted goes before anything spills. Within each kind the oldest goes first.
enum class Reclaim : std::uint8_t { kByEvicting, kBySpilling };

void offer_to_budget(std::weak_ptr<Reclaimable> holder, Reclaim how);

}  // namespace pipec::rt
