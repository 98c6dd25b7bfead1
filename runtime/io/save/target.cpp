#include "runtime/io/save/target.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "runtime/cluster/kill_points.h"
#include "runtime/cluster/wire.h"
#include "runtime/io/fs/listing.h"
#include "runtime/io/fs/paths.h"
#include "runtime/io/save/journal.h"
#include "runtime/io/save/overlapped.h"
#include "runtime/io/scan/folder_columns.h"
#include "runtime/io/support.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kWorkSuffix = ".pipe-save";

/// Pipe's and Spark's parts, and the checksums that Hadoop keeps beside them.
bool is_saved_name(std::string_view name) {
  constexpr std::string_view kStem = "part-";
  constexpr std::size_t kDigits = 5;
  if (name.starts_with('.') && name.ends_with(".crc")) name = name.substr(1, name.rfind('.') - 1);
  return name == kSuccessName ||
         (name.starts_with(kStem) && name.size() >= kStem.size() + kDigits &&
          name.find_first_not_of("0123456789", kStem.size()) >= kStem.size() + kDigits);
}

/// A volume in a container is the usual case of a folder that cannot be renamed.
bool is_fixed_in_place(const std::string& folder) {
  struct statx status;
  return statx(AT_FDCWD, folder.c_str(), 0, STATX_TYPE, &status) == 0 && S_ISDIR(status.stx_mode) &&
         ((status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
          access(std::string(folder_of(folder)).c_str(), W_OK) != 0);
}

}  // namespace

SaveTarget::SaveTarget(const SaveRequest& request)
    : request_(request), files_(file_system_of(plain_path(request.path))) {
  const std::string claimed = decide([&](bool) { return claim(); });
  WireReader in(claimed);
  path_ = in.text();
  work_ = in.text();
  staged_ = in.text();
  staged_identity_ = in.plain<std::uint64_t>();
  was_there_ = in.plain<bool>();
  if (!lock_) lock_ = make_save_lock(work_, std::string(name_of(staged_)));
  lock_->join();
}

SaveTarget::~SaveTarget() {
  if (!is_published_) try_to([&] { clear_up(); });
}

void SaveTarget::publish(const std::vector<std::string>& parts) {
  decide([&](bool repeated) {
    kill_point("publish");
    commit(parts, repeated);
    kill_point("published");
    try_to([&] { clear_up(); });
    return std::string();
  });
  is_published_ = true;
}

std::string SaveTarget::claim() {
  choose_folders();
  lock_.reset();
  std::unique_ptr<SaveLock> lock = make_save_lock(work_, std::string(name_of(staged_)));
  if (!lock->acquire()) throw JobError("another job is saving to " + request_.path);
  lock_ = std::move(lock);
  try {
    was_there_ = repair();
    if (was_there_) refuse_existing();
    files_.make_folder(staged_);
  } catch (const JobError&) {
    try_to([&] { clear_up(); });
    throw;
  }
  return WireWriter()
      .text(path_)
      .text(work_)
      .text(staged_)
      .plain(files_.stat(staged_).identity)
      .plain(was_there_)
      .take();
}

void SaveTarget::choose_folders() {
  path_ = plain_path(request_.path);
  const bool is_local = scheme_of(path_).empty();
  if (is_local) {
    if (files_.stat(path_).kind == FileInfo::Kind::kStream) {
      fail_with_hint(fmt::format("cannot save to {}: it is a pipe or a device", path_),
                     "`foreach(row => println(row))` writes rows to standard output");
    }
    std::error_code error;
    const std::filesystem::path resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
    if (error) throw JobError(fmt::format("cannot save to {}: {}", path_, error.message()));
    path_ = plain_path(resolved.string());
  }
  const bool has_no_parent = is_local ? is_fixed_in_place(path_) : folder_of(path_).ends_with(":/");
  work_ = has_no_parent ? join_path(path_, kWorkSuffix)
                        : join_path(folder_of(path_), fmt::format(".{}{}", name_of(path_), kWorkSuffix));
  std::random_device random;
  staged_ = join_path(work_, fmt::format("{:08x}{:08x}", random(), random()));
}

/// Gives whether there is anything at the path.
bool SaveTarget::repair() {
  const std::optional<SaveJournal> journal = SaveJournal::read(files_, path_);
  // A first save that never finished is taken back, so that its job can simply be run again.
  const bool undoes = journal && journal->is_fresh;
  if (undoes) journal->undo_fresh(files_, path_);
  if (journal && !undoes) journal->complete(files_, work_, path_);
  for (const FileInfo& entry : files_.list(work_)) {
    if (!name_of(entry.path).starts_with(kLockName)) files_.remove(entry.path);
  }
  return !undoes && files_.stat(path_).exists();
}

void SaveTarget::refuse_existing() const {
  if (!request_.overwrite) {
    fail_with_hint(request_.path + " already exists",
                   fmt::format("`{} = true` replaces it", request_.overwrite_option));
  }
  if (files_.stat(path_).is_folder()) check_entries("", nullptr);
}

/// Refuses a folder of the old data that holds what this save would not have put there. Adds its parts to
/// `parts`.
void SaveTarget::check_entries(const std::string& relative, std::vector<std::string>* parts) const {
  const std::size_t depth = relative.empty() ? 0 : 1 + std::ranges::count(relative, '/');
  const bool holds_parts = depth == request_.partition_by.size();
  const std::string folder_prefix = holds_parts ? "" : folder_name_prefix(request_.partition_by[depth]);
  for (const FileInfo& entry : files_.list(join_path(path_, relative))) {
    const std::string_view name = name_of(entry.path);
    const bool is_saved_file =
        !entry.is_folder() && is_saved_name(name) && (holds_parts || is_hidden_name(name));
    if (is_saved_file && parts != nullptr) parts->push_back(join_path(relative, name));
    if (is_saved_file || entry.path == work_ ||
        (!holds_parts && entry.is_folder() && name.starts_with(folder_prefix)))
      continue;
    fail_with_hint(fmt::format("will not overwrite {}: it holds {}, which is not {}", request_.path,
                               join_path(relative, name),
                               holds_parts ? "a saved part" : fmt::format("a `{}` folder", folder_prefix)),
                   "save to another path, or remove what is there yourself");
  }
}

void SaveTarget::commit(const std::vector<std::string>& parts, bool repeated) {
  if (const std::optional<SaveJournal> journal = SaveJournal::read(files_, path_))
    return journal->complete(files_, work_, path_);
  const FileInfo old = files_.stat(path_);
  if (old.exists() && old.identity != 0 && old.identity == staged_identity_) return;

  const auto is_staged = [&](const std::string& part) {
    return files_.stat(join_path(staged_, part)).kind == FileInfo::Kind::kFile;
  };
  if (const auto missing = std::ranges::find_if_not(parts, is_staged); missing != parts.end()) {
    // The rank that was lost had published them.
    if (repeated && old.exists()) return;
    fail_with_hint(
        fmt::format("cannot finish {}: {} is missing", request_.path, join_path(staged_, *missing)),
        "all ranks must see the same file system");
  }
  // Something may have come to the path while the job ran.
  if (old.exists() && !repeated && (old.identity != 0 || was_there_)) refuse_existing();
  pipe_check_interrupt();
  request_.single ? commit_file(parts.front()) : commit_folder(parts);
  files_.sync(std::string(folder_of(work_)));
}

void SaveTarget::commit_file(const std::string& name) {
  const std::string whole = join_path(staged_, name);
  files_.sync(whole);
  if (!files_.stat(path_).is_folder()) return files_.move(whole, path_);
  if (work_.starts_with(path_ + "/") || !files_.swap_in(whole, path_)) {
    throw JobError(fmt::format("cannot replace the folder {} with one file", request_.path));
  }
}

void SaveTarget::commit_folder(const std::vector<std::string>& parts) {
  files_.make_folder(staged_);
  write_whole_file(files_, join_path(staged_, kSuccessName), "");
  const std::vector<std::string> folders = folders_above(parts);
  std::vector<std::string> written = parts;
  written.insert(written.end(), folders.begin(), folders.end());
  // _SUCCESS is only a name, which its folder holds.
  for_each_overlapped(
      written, [&](const std::string& path) { files_.sync(join_path(staged_, path)); },
      /*steps_per_thread=*/4);

  const FileInfo old = files_.stat(path_);
  const bool keeps_some =
      old.is_folder() && (!request_.partition_by.empty() || work_.starts_with(path_ + "/"));
  if (!keeps_some && files_.swap_in(staged_, path_)) return;
  if (old.exists() && !old.is_folder())
    throw JobError(fmt::format("cannot replace the file {} with a folder", request_.path));

  SaveJournal journal = {
      .staged_name = std::string(name_of(staged_)), .is_fresh = !was_there_, .added = parts};
  for (const std::string& folder : folders) {
    if (files_.stat(join_path(path_, folder)).is_folder()) check_entries(folder, &journal.removed);
  }
  const std::set<std::string> added(parts.begin(), parts.end());
  std::erase_if(journal.removed, [&](const std::string& path) { return added.contains(path); });
  journal.write(files_, work_, path_);
  journal.complete(files_, work_, path_);
}

void SaveTarget::clear_up() {
  // A journal needs the staged files.
  if (files_.stat(join_path(path_, kIncompleteMarker)).exists()) return;
  files_.remove(staged_);
  lock_->release();
}

}  // namespace pipec::rt
