#pragma once

#include <cstddef>
#include <optional>

#include "runtime/memory/budget.h"
#include "runtime/memory/page.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {

/// Hands out the rows of a Runs of one bucket on request, where they lie, holding one page at a time.
class RunsCursor {
 public:
  explicit RunsCursor(RunsPtr runs);

  /// How many rows can be taken at once: none only at the end. It may let go of the rows taken before.
  std::size_t available();
  Batch take(std::size_t count);

 private:
  void open(Page& page);

  RunsPtr runs_;
  std::size_t next_page_ = 0;
  std::optional<Page::Pin> pin_;
  Buffer loaded_;  // Of a spilled page.
  Batch rest_{};
};

}  // namespace pipec::rt
