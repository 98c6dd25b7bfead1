#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "runtime/io/scan/file_set.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {

/// What a source does about bad rows: `onError`, `maxErrors` and `rejects`.
class BadRowPolicy {
 public:
  /// Refuses options that make no sense.
  explicit BadRowPolicy(const ReadOptions& options);

  bool skips() const { return skips_; }

  /// Collective. `rejects` and `maxErrors` are about all of the input, whatever an action goes on to read, so
  /// they take a pass of their own, before any row is used.
  void prepare(const std::shared_ptr<FileSet>& files, const std::string& path, Site site);

  /// Called as a partition is computed.
  void count_skipped(std::int64_t rows) const;

 private:
  void refuse_excess(Node& rejected, const std::string& path) const;

  bool skips_;
  std::string rejects_path_;
  bool overwrites_rejects_;
  std::optional<std::int64_t> max_errors_;
  int counter_ = -1;
};

}  // namespace pipec::rt
