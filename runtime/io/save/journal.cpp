#include "runtime/io/save/journal.h"

#include <cstring>
#include <set>

#include "runtime/cluster/kill_points.h"
#include "runtime/io/fs/listing.h"
#include "runtime/io/fs/paths.h"
#include "runtime/io/save/overlapped.h"
#include "runtime/io/support.h"

namespace pipec::rt {
namespace {

// Each entry of the marker starts with one of these, and ends in a NUL.
constexpr char kFresh = 'f';
constexpr char kStaged = 's';
constexpr char kAdded = '+';
constexpr char kRemoved = '-';

bool stays_within(const std::string& relative) {
  return !relative.empty() && !relative.starts_with('/') && !("/" + relative + "/").contains("/../");
}

}  // namespace

std::optional<SaveJournal> SaveJournal::read(FileSystem& files, const std::string& folder) {
  const FileInfo marker = files.stat(join_path(folder, kIncompleteMarker));
  if (!marker.exists()) return std::nullopt;
  SaveJournal journal;
  bool is_sound = true;
  const std::string content = read_whole_file(files, marker);
  for (std::size_t at = 0; at < content.size(); at += std::strlen(&content[at]) + 1) {
    const std::string entry = &content[at];
    const std::string path = entry.empty() ? "" : entry.substr(1);
    is_sound &= entry[0] == kFresh || stays_within(path);
    journal.is_fresh |= entry[0] == kFresh;
    if (entry[0] == kStaged) journal.staged_name = path;
    if (entry[0] == kAdded) journal.added.push_back(path);
    if (entry[0] == kRemoved) journal.removed.push_back(path);
  }
  if (!is_sound || journal.staged_name.empty()) {
    fail_with_hint(marker.path + " is damaged, so the save that left it cannot be finished",
                   "check the folder's files, then remove that one");
  }
  return journal;
}

void SaveJournal::write(FileSystem& files, const std::string& work, const std::string& folder) const {
  std::string entries = kStaged + staged_name + '\0';
  if (is_fresh) entries += {kFresh, '\0'};
  for (const std::string& path : added) entries += kAdded + path + '\0';
  for (const std::string& path : removed) entries += kRemoved + path + '\0';

  const std::string draft = join_path(join_path(work, staged_name), kIncompleteMarker);
  write_whole_file(files, draft, entries);
  files.sync(draft);
  files.sync(work);
  files.make_folder(folder);
  files.move(draft, join_path(folder, kIncompleteMarker));
  files.sync(folder);
}

void SaveJournal::complete(FileSystem& files, const std::string& work, const std::string& folder) const {
  const std::string staged = join_path(work, staged_name);
  const std::string success = join_path(staged, kSuccessName);
  // The staged _SUCCESS goes last, so while it is there, a staged file that is missing has been moved.
  if (files.stat(success).exists()) {
    files.remove(join_path(folder, kSuccessName));
    const std::vector<std::string> folders = folders_above(added);
    for (const std::string& relative : folders) files.make_folder(join_path(folder, relative));
    for_each_overlapped(added, [&](const std::string& path) {
      kill_point("move");
      if (files.stat(join_path(staged, path)).exists())
        files.move(join_path(staged, path), join_path(folder, path));
    });
    for_each_overlapped(removed, [&](const std::string& path) { files.remove(join_path(folder, path)); });
    for_each_overlapped(folders, [&](const std::string& path) { files.sync(join_path(folder, path)); });
    files.move(success, join_path(folder, kSuccessName));
  } else if (!files.stat(join_path(folder, kSuccessName)).exists()) {
    fail_with_hint(folder + " is incomplete, and the rest of the save that left it so is gone from " + staged,
                   "remove the folder, and save it again");
  }
  files.remove(join_path(folder, kIncompleteMarker));
  files.sync(folder);
}

void SaveJournal::undo_fresh(FileSystem& files, const std::string& folder) const {
  files.remove(join_path(folder, kSuccessName));
  for (const std::string& path : added) files.remove(join_path(folder, path));
  files.remove(join_path(folder, kIncompleteMarker));
}

std::vector<std::string> folders_above(const std::vector<std::string>& paths) {
  std::set<std::string> folders = {""};
  for (std::string_view path : paths) {
    do {
      path = folder_of(path);
    } while (folders.emplace(path).second);
  }
  return {folders.begin(), folders.end()};
}

}  // namespace pipec::rt
