// What the budget takes memory back from when it is exceeded.
#pragma once

#include <memory>

namespace pipec::rt {

class Reclaimable {
 public:
  virtual ~Reclaimable() = default;
  /// Called on whichever thread needs the memory. It must not take a Buffer.
  virtual void reclaim() = 0;
};

/// Whether nothing is likely to be reclaimed soon.
bool memory_is_plentiful();

/// The oldest offer is taken first.
void offer_to_budget(std::weak_ptr<Reclaimable> holder);

}  // namespace pipec::rt
