#pragma once

#include <deque>

#include "runtime/memory/page.h"

namespace pipec::rt {

/// Keeps the pages of some buckets in memory while that is plentiful, so that their rows may be borrowed for
/// longer than their batch.
class PagePins {
 public:
  PagePins(const Runs& runs, BucketRange buckets) {
    for (const auto& page : runs.pages()) {
      if (page->slices().within(buckets).empty()) continue;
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
