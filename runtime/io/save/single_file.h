#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/io/save/part_file.h"

namespace pipec::rt {

/// Joins the parts of a save into one file beside them.
class SingleFile {
 public:
  explicit SingleFile(const PartSettings& settings);

  /// On a job's only rank, no part is written twice, so each is joined and removed as soon as its turn comes.
  /// Then the disk works while the job does, and the parts stay few enough for the page cache.
  bool joins_early() const { return joins_early_; }
  /// Called on workers.
  void note_written(int partition);
  /// Collective. Gives the file's name.
  std::string finish();

 private:
  void join_next();

  const PartSettings& settings_;
  const bool joins_early_;
  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<PartJoiner> joiner_;
  int next_ = 0;

  std::mutex mutex_;
  std::vector<bool> is_written_;
  bool is_joining_ = false;
};

}  // namespace pipec::rt
