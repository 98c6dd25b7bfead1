#include "runtime/io/scan/file_set.h"

#include <algorithm>

#include "runtime/cluster/wire.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {

void FileSet::plan(std::vector<SourceFile> files, std::int64_t partitions) {
  const FileFormat::Layout layout = settings_.format->layout();
  files_ = std::move(files);
  known_lines_ = std::make_unique<KnownLines[]>(files_.size());
  shares_ = share_out(files_, layout, partitions);
  settings_.has_spare_threads =
      2 * std::ssize(shares_) <= thread_count() * rank_count() && thread_count() > 1;
  estimated_bytes_ = 0;
  for (const SourceFile& file : files_) estimated_bytes_ += unpacked_size(file, layout);
}

bool FileSet::read(FilePiece piece, ScanOutput& output) const {
  return scan(piece, output).run();
}

bool FileSet::read(int partition, ScanOutput& output) const {
  return std::ranges::all_of(shares_[partition], [&](FilePiece piece) { return read(piece, output); });
}

bool FileSet::review(std::span<const std::string> findings) {
  std::vector<CutFinding> of_cuts;
  for (const std::string& finding : findings) of_cuts.push_back(WireReader(finding).plain<CutFinding>());
  return known_cuts_.review(std::move(of_cuts), [&](Cut cut) {
    const std::string answer = decide([&](bool /*repeated*/) {
      const Demand everything;
      DiscardingSink no_rows;
      ScanOutput output = {everything, no_rows};
      return WireWriter().plain(scan({cut.file, 0, 0}, output).prove_row_starts_at(cut.position)).take();
    });
    return WireReader(answer).plain<bool>();
  });
}

PieceScan FileSet::scan(FilePiece piece, ScanOutput& output) const {
  return {settings_, files_[piece.file], piece, known_lines_[piece.file], known_cuts_, output};
}

}  // namespace pipec::rt
