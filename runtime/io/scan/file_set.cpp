#include "runtime/io/scan/file_set.h"

#include <algorithm>

namespace pipec::rt {

void FileSet::plan(std::vector<SourceFile> files, std::int64_t partitions) {
  const FileFormat::Layout layout = settings_.format->layout();
  files_ = std::move(files);
  known_lines_ = std::make_unique<KnownLines[]>(files_.size());
  shares_ = share_out(files_, layout, partitions);
  estimated_bytes_ = 0;
  for (const SourceFile& file : files_) estimated_bytes_ += unpacked_size(file, layout);
}

bool FileSet::read(FilePiece piece, ScanOutput& output) const {
  return PieceScan(settings_, files_[piece.file], piece, known_lines_[piece.file], output).run();
}

bool FileSet::read(int partition, ScanOutput& output) const {
  return std::ranges::all_of(shares_[partition], [&](FilePiece piece) { return read(piece, output); });
}

}  // namespace pipec::rt
