#pragma once

#include <deque>

#include "runtime/memory/page.h"

namespace pipec::rt {

/// Keeps all pages of a Runs in memory while that is plentiful, so that its rows may be borrowed for longer
/// than their batch.
class PagePins {
 public:
  explicit PagePins(const Runs& runs) {
    for (const auto& page : runs.pages()) {
      are_held_ = are_held_ && memory_is_plentiful() && pins_.emplace_back(*page);
    }
  }

  /// Whether the pages stay until the next call. Once it gives false, they may spill.
  bool renew() {
    are_held_ = are_held_ && memory_is_plentiful();
    if (!are_held_) pins_.clear();
    return are_held_;
  }

 private:
  std::deque<Page::Pin> pins_;
  bool are_held_ = true;
};

}  // namespace pipec::rt
