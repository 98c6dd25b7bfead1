// Saving an RDD as files. A format only turns rows into the bytes of one part:
//
//   extern "C" void pipe_save_x(const Type*, const Reference* rows, const SaveOptions* options, Site site) {
//     save_rdd("saveAsX", node_of(*rows), XFormat(), *options, site);
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/abi/rows.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {

/// The record of this name in stdlib/files.pipe.
struct SaveOptions {
  String path;
  std::int64_t overwrite;
  std::int64_t single;
  String compression;  // Empty or "none" for none.
  List partition_by;   // Of Strings.
};

/// The same, for callers in C++.
struct SaveRequest {
  std::string path;
  bool overwrite = false;
  bool single = false;
  std::string compression;
  std::vector<std::string> partition_by;
  const char* overwrite_option = "overwrite";  // Its name, for messages.
};

class PartWriter : public RowSink {
 public:
  /// Writes what is left. The caller closes the file.
  virtual void finish() = 0;
};

/// Makes one file of several parts, for `single`.
class PartJoiner {
 public:
  virtual ~PartJoiner() = default;
  virtual void append(const FileInfo& part, InputFile& input) = 0;
  /// The caller closes the file.
  virtual void finish() {}
};

class SaveFormat {
 public:
  virtual ~SaveFormat() = default;
  /// ".json"
  virtual std::string extension() const = 0;
  /// Otherwise its parts are compressed as a whole.
  virtual bool compresses_itself() const { return false; }
  /// Called on workers. `row_type` lacks the `partitionBy` fields. `starts_file` is false for a part that
  /// will be joined to the end of another. Up to 16 writers may be open on one thread.
  virtual std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file,
                                           bool starts_file) const = 0;
  /// This one puts them end to end.
  virtual std::unique_ptr<PartJoiner> join(const Type* row_type, OutputFile& file) const;
};

/// Collective. Claims the path, writes the parts out of sight, and publishes them whole or not at all.
void save_rdd(const std::string& label, const NodePtr& rows, const SaveFormat& format,
              const SaveOptions& options, Site site);
/// Gives the number of rows.
std::int64_t save_rdd(const std::string& label, const NodePtr& rows, const SaveFormat& format,
                      const SaveRequest& request, Site site);

}  // namespace pipec::rt
