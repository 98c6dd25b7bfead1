#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/report/progress.h"

namespace pipec::rt {

/// While it lives, a stage that takes more than a moment has a bar on standard error. It does nothing unless
/// that is a terminal. A process has at most one.
class ProgressBars {
 public:
  /// Gives the latest Progress of each living rank. Called on a thread of its own.
  using Source = std::function<std::vector<Progress>()>;

  explicit ProgressBars(Source source);
  ~ProgressBars();

  static bool possible();

 private:
  class Display;
  std::unique_ptr<Display> display_;
};

/// Put one around each write of `text` to standard output or standard error, so that no bar runs into it. It
/// costs next to nothing when there are no bars.
class ProgressPause {
 public:
  ProgressPause(int descriptor, std::string_view text);
  ProgressPause(const ProgressPause&) = delete;
  ProgressPause& operator=(const ProgressPause&) = delete;
  ~ProgressPause();

 private:
  bool holds_terminal_;
};

}  // namespace pipec::rt
