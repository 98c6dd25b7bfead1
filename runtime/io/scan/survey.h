// What a file source learns of its files, once, and how it shares them out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/io/fs/listing.h"
#include "runtime/io/scan/file_source.h"

namespace pipec::rt {

struct SourceFile : MatchedFile {
  /// Where a pipe's bytes were copied to. Empty for any other file.
  std::string spool_path;
};

/// Lists the files and drains any pipe among them, unless a rank that has been lost may have done so.
std::vector<SourceFile> find_source_files(const std::string& path, bool after_loss = false);
/// The same, as a collective operation.
std::vector<SourceFile> survey_files(const std::string& path);

std::unique_ptr<InputFile> open_source_file(const SourceFile& file);

struct FilePiece {
  std::size_t file;
  std::int64_t begin;
  std::int64_t end;
};

/// A guess at the size of a file's content.
std::int64_t unpacked_size(const FileInfo& file, FileFormat::Layout layout);

/// Cuts large files and packs small ones into about equal partitions, in order. `partitions` may be
/// kAutomatic, and then they are not much smaller than `indivisible_bytes`, which would leave many empty.
std::vector<std::vector<FilePiece>> share_out(const std::vector<SourceFile>& files, FileFormat::Layout layout,
                                              std::int64_t partitions, std::int64_t indivisible_bytes);

}  // namespace pipec::rt
