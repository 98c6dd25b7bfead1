#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// Numbers keys from 0 as they first appear. The caller keeps the keys.
class Numbering {
 public:
  std::uint32_t size() const { return size_; }

  void prefetch(Word hash) const { __builtin_prefetch(&slots_[tag_of(hash) & mask_]); }

  /// `is_key(number)` compares with an earlier key. `add_key()` is called if there is none like it.
  template <typename IsKey, typename AddKey>
  [[gnu::always_inline]] std::uint32_t number_of(Word hash, const IsKey& is_key, const AddKey& add_key) {
    const std::uint32_t tag = tag_of(hash);
    std::uint32_t at = tag & mask_;
    for (; slots_[at].tag != 0; at = (at + 1) & mask_) {
      if (slots_[at].tag == tag && is_key(slots_[at].number)) [[likely]]
        return slots_[at].number;
    }
    add_key();
    slots_[at] = {tag, size_++};
    if (size_ > mask_ / kSlotsPerKey) grow();
    return size_ - 1;
  }

 private:
  struct Slot {
    std::uint32_t tag;
    std::uint32_t number;
  };

  /// Below this, growing costs more than the room does.
  static constexpr std::uint32_t kSmallTable = 8192;
  /// So sparse that the first slot tried is nearly always the one.
  static constexpr std::uint32_t kSlotsPerKey = 3;

  /// Never zero, which marks an empty slot.
  static std::uint32_t tag_of(Word hash) { return static_cast<std::uint32_t>(hash ^ hash >> 32) | 1U << 31; }

  [[gnu::noinline]] void grow() {
    mask_ = mask_ < kSmallTable ? mask_ * 4 + 3 : mask_ * 2 + 1;
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::size_t{mask_} + 1))) {
      if (slot.tag == 0) continue;
      std::uint32_t at = slot.tag & mask_;
      while (slots_[at].tag != 0) at = (at + 1) & mask_;
      slots_[at] = slot;
    }
  }

  std::uint32_t mask_ = 1023;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
  std::uint32_t size_ = 0;
};

}  // namespace pipec::rt
