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
  estimated_bytes_ = estimate_bytes();
}

std::int64_t FileSet::estimate_bytes() const {
  const FileFormat::Layout layout = settings_.format->layout();
  std::int64_t total = 0;
  for (const SourceFile& file : files_) total += unpacked_size(file, layout);
  if (layout != FileFormat::Layout::kBinary || total == 0) return total;

  // The largest file speaks for all. If it is damaged, that shows when it is read.
  const auto largest = std::ranges::max_element(files_, {}, &SourceFile::size);
  std::int64_t of_largest = largest->size;
  try_to([&] {
    of_largest =
        ask(largest - files_.begin(), [&](FileScan& scan) { return settings_.format->bytes_of_rows(scan); });
  });
  return static_cast<std::int64_t>(
      std::min<__int128>(__int128{total} * of_largest / largest->size, INT64_MAX / 2));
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
    return ask(cut.file,
               [&](FileScan& scan) { return settings_.format->row_starts_at(scan, cut.position); }) != 0;
  });
}

std::int64_t FileSet::ask(std::size_t file, const std::function<std::int64_t(FileScan&)>& question) const {
  const std::string answer = decide([&](bool /*repeated*/) {
    const Demand everything;
    DiscardingSink no_rows;
    ScanOutput output = {everything, no_rows};
    PieceScan no_piece = scan({file, 0, 0}, output);
    return WireWriter().number(no_piece.with_file([&] { return question(no_piece); })).take();
  });
  return WireReader(answer).number();
}

PieceScan FileSet::scan(FilePiece piece, ScanOutput& output) const {
  return {settings_, files_[piece.file], piece, known_lines_[piece.file], known_cuts_, output};
}

}  // namespace pipec::rt
