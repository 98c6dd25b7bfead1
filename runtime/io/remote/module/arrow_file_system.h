#pragma once

#include <arrow/filesystem/filesystem.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// A path taken apart: `scheme://authority/key`.
struct Address {
  explicit Address(std::string_view path);

  std::string authority;
  std::string key;
};

/// Pipe's view of one kind of Arrow's file systems, with a client for each bucket or name node.
class ArrowFileSystem : public FileSystem {
 public:
  struct Probes;

  FileInfo stat(const std::string& path) override;
  std::vector<FileInfo> list(const std::string& folder) override;
  std::unique_ptr<InputFile> open(const FileInfo& file) override;
  std::unique_ptr<OutputFile> create(const std::string& path) override;
  void remove(const std::string& path) override;

  /// Throws "cannot `action` `path`: ..." unless all is well.
  void check(const arrow::Status& status, std::string_view action, const std::string& path) const;

  template <typename Value>
  Value take(arrow::Result<Value> result, std::string_view action, const std::string& path) const {
    check(result.status(), action, path);
    return std::move(result).ValueUnsafe();
  }

 protected:
  arrow::fs::FileSystem& client_of(const std::string& path);

  virtual arrow::Result<std::shared_ptr<arrow::fs::FileSystem>> connect(const std::string& authority) = 0;
  /// The path as the client takes it.
  virtual std::string inner_path(const Address& address) const = 0;
  /// What the user might do about a failure, or nothing.
  virtual std::string hint_for(const std::string& message) const = 0;

 private:
  std::shared_ptr<Probes> probes_of(const std::string& path);

  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Probes>> probes_;
  std::map<std::string, std::shared_ptr<arrow::fs::FileSystem>> clients_;
};

}  // namespace pipec::rt
