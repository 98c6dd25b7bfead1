// What every reader of files shares. A format only turns one piece of one file into rows:
//
//   extern "C" void pipe_read_x(Reference* result, const Type* type, const ReadOptions* options, Site site) {
//     *result = make_file_rdd("x", type, std::make_unique<XFormat>(), *options, site);
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/abi/error.h"
#include "runtime/abi/type.h"
#include "runtime/abi/value.h"
#include "runtime/io/scan/file_scan.h"

namespace pipec::rt {

/// The record of this name in stdlib/files.pipe.
struct ReadOptions {
  String path;
  std::int64_t partitions;
  String encoding;  // Empty for UTF-8.
  String on_error;
  String rejects;  // Empty for none.
  std::int64_t max_errors;
  std::int64_t overwrite_rejects;
};

class FileFormat {
 public:
  enum class Layout : std::uint8_t {
    kText,       // Cut anywhere, unless compressed. A position is an offset in the decoded text.
    kWholeText,  // The same, but never cut.
    kBinary,     // Cut anywhere, and never decompressed. A position is a row's number, from 0.
  };

  /// What a file tells of itself before it is read.
  struct Measures {
    double expansion = 1;                // About how many bytes its rows take in memory, for each of its own.
    std::int64_t indivisible_bytes = 1;  // Of the largest group of rows that one task must read.
  };

  virtual ~FileFormat() = default;
  virtual Layout layout() const { return Layout::kText; }
  /// Pushes the rows that belong to the scan's piece. Called on many workers at once. Gives false if the sink
  /// stopped. Where a file turns out not to be divisible, the piece that begins at 0 reads all of it.
  virtual bool read(FileScan& scan) const = 0;
  /// For kBinary.
  virtual Measures measure(FileScan& /*scan*/) const { return {}; }
  /// Finds out what a piece has assumed.
  virtual bool row_starts_at(FileScan& /*scan*/, std::int64_t /*line_start*/) const { return true; }
};

/// An owned RDD value. It lists the files when first used, cuts or packs them into partitions, fills in and
/// prunes by `name=value` folders, notices files that change, and applies the policy for bad rows.
Reference make_file_rdd(std::string label, const Type* row_type, std::unique_ptr<FileFormat> format,
                        const ReadOptions& options, Site site);

}  // namespace pipec::rt
