#pragma once

#include <cstddef>

#include "runtime/values/allocation.h"

namespace pipec::rt {

/// Room for `count` plain items: on the stack if they are few, and else in memory that values have used
/// before, as fresh pages cost more than most work on them.
template <typename Item>
class Scratch {
 public:
  explicit Scratch(std::size_t count)
      : data_(count > kFew ? static_cast<Item*>(allocate_block(count * sizeof(Item), 0)) : room_) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  ~Scratch() {
    if (data_ != room_) free_block(data_);
  }

  Item* data() { return data_; }

 private:
  static constexpr std::size_t kFew = 96;

  Item room_[kFew];
  Item* data_;
};

}  // namespace pipec::rt
