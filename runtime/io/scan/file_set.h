#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/scan/piece_scan.h"

namespace pipec::rt {

/// The files of one source, shared out into partitions. The source's node owns it, and the nodes that see
/// the same rows in another way (with their file names, or only the bad ones) share it.
class FileSet {
 public:
  explicit FileSet(ScanSettings settings) : settings_(std::move(settings)) {}

  void plan(std::vector<SourceFile> files, std::int64_t partitions);

  int partitions() const { return static_cast<int>(shares_.size()); }
  const std::vector<FilePiece>& pieces_of(int partition) const { return shares_[partition]; }
  const std::string& path_of(FilePiece piece) const { return files_[piece.file].path; }
  std::int64_t estimated_bytes() const { return estimated_bytes_; }

  /// These give false if a sink stopped.
  bool read(FilePiece piece, ScanOutput& output) const;
  bool read(int partition, ScanOutput& output) const;
  /// As Node::review.
  bool review(std::span<const std::string> findings);

 private:
  /// Collective. One rank asks the format about a file.
  template <typename Answer>
  Answer ask(std::size_t file, const std::function<Answer(FileScan&)>& question) const;
  FileFormat::Measures measure_largest() const;
  PieceScan scan(FilePiece piece, ScanOutput& output) const;

  ScanSettings settings_;
  std::vector<SourceFile> files_;
  std::unique_ptr<KnownLines[]> known_lines_;
  KnownCuts known_cuts_;
  std::vector<std::vector<FilePiece>> shares_;
  std::int64_t estimated_bytes_ = 0;
};

}  // namespace pipec::rt
