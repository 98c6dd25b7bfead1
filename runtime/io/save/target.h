// The path of a save, from claiming it to publishing at it. Parts are written in a hidden work folder beside
// it:
//
//   out/                     the old data, untouched until the new is complete
//   .out.pipe-save/lock
//   .out.pipe-save/TOKEN/    the new data
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/save/save.h"
#include "runtime/io/save/save_lock.h"

namespace pipec::rt {

class SaveTarget {
 public:
  /// Collective. Takes the lock, clears up after a dead job, and refuses a path that may not be written.
  explicit SaveTarget(const SaveRequest& request);
  /// Removes what was written, unless it has been published.
  ~SaveTarget();

  FileSystem& files() const { return files_; }
  const std::string& staged_folder() const { return staged_; }

  /// Collective. `parts` are relative to the staged folder, in order. For `single` there is one.
  void publish(const std::vector<std::string>& parts);

 private:
  // These run on one rank, which may die at any point; another then starts them again.
  std::string claim();
  void choose_folders();
  bool repair();
  void refuse_existing() const;
  void check_entries(const std::string& relative, std::vector<std::string>* parts) const;
  void commit(const std::vector<std::string>& parts, bool repeated);
  void commit_file(const std::string& name);
  void commit_folder(const std::vector<std::string>& parts);
  void clear_up();

  const SaveRequest& request_;
  FileSystem& files_;
  std::string path_;  // With links resolved.
  std::string work_;
  std::string staged_;
  std::uint64_t staged_identity_ = 0;
  bool was_there_ = false;
  std::unique_ptr<SaveLock> lock_;
  bool is_published_ = false;
};

}  // namespace pipec::rt
