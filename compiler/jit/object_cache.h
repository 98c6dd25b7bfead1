#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/support/source.h"

namespace pipec::jit {

/// Compiled jobs on disk. Jobs may share a folder; an entry that is damaged or out of date is a miss. Since
/// entries are code, a folder that another user can write to is not used.
class ObjectCache {
 public:
  /// `settings` names all that changes the code, other than the sources and this compiler's build.
  ObjectCache(std::string folder, std::string settings);

  std::optional<std::vector<std::string>> find(const std::string& job_path) const;
  /// `sources` are the job's file and its imports, as they were compiled.
  void store(const std::string& job_path, const std::vector<const SourceFile*>& sources,
             const std::vector<std::string>& objects) const;

 private:
  std::string entry_path(const std::string& job_path) const;
  void drop_oldest_entries() const;

  std::string folder_;  // Empty if it cannot be used.
  std::string settings_;
};

}  // namespace pipec::jit
