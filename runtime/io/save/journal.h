// Changing a folder in many steps, where one rename cannot do it. The steps are first written to the marker
// that makes readers refuse the folder, so that whoever comes next can finish them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

inline constexpr const char* kSuccessName = "_SUCCESS";

struct SaveJournal {
  /// The folder that holds the new files, within the save's work folder.
  std::string staged_name;
  /// There was nothing at the path before.
  bool is_fresh = false;
  /// Relative to the folder, and without _SUCCESS. No file is in both.
  std::vector<std::string> added;
  std::vector<std::string> removed;

  static std::optional<SaveJournal> read(FileSystem& files, const std::string& folder);
  void write(FileSystem& files, const std::string& work, const std::string& folder) const;

  /// Both may be cut short and repeated. They remove the marker last.
  void complete(FileSystem& files, const std::string& work, const std::string& folder) const;
  void undo_fresh(FileSystem& files, const std::string& folder) const;
};

/// Every folder on the way to these relative paths, "" included, parents first.
std::vector<std::string> folders_above(const std::vector<std::string>& paths);

}  // namespace pipec::rt
