#pragma once

#include <memory>
#include <string>

namespace pipec::rt {

/// Keeps other jobs from saving to one path. It is held for as long as any rank of the job lives, and no
/// longer.
class SaveLock {
 public:
  virtual ~SaveLock() = default;

  /// On one rank. Makes the folder, and gives false if another job holds the lock.
  virtual bool acquire() = 0;
  /// On every rank, once one has acquired it. Never fails.
  virtual void join() = 0;
  /// On any rank, when all that the save put in the folder is gone. Removes the lock and the folder.
  virtual void release() = 0;
};

/// The files of the lock lie in `folder`, and their names start with kLockName. `token` names this save.
std::unique_ptr<SaveLock> make_save_lock(const std::string& folder, const std::string& token);

inline constexpr const char* kLockName = "lock";

}  // namespace pipec::rt
