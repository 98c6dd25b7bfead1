#include "runtime/io/scan/file_set.h"

#include <algorithm>

#include "runtime/cluster/wire.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {

template <typename Answer>
Answer FileSet::ask(std::size_t file, const std::function<Answer(FileScan&)>& question) const {
  const std::string answer = decide([&](bool /*repeated*/) {
    const Demand everything;
    DiscardingSink no_rows;
    ScanOutput output = {everything, no_rows};
    PieceScan no_piece = scan({file, 0, 0}, output);
    WireWriter wire;
    no_piece.with_file([&] { wire.plain(question(no_piece)); });
    return wire.take();
  });
  return WireReader(answer).plain<Answer>();
}

void FileSet::plan(std::vector<SourceFile> files, std::int64_t partitions) {
  const FileFormat::Layout layout = settings_.format->layout();
  files_ = std::move(files);
  known_lines_ = std::make_unique<KnownLines[]>(files_.size());
  const FileFormat::Measures measures = measure_largest();
  shares_ = share_out(files_, layout, partitions, measures.indivisible_bytes);
  settings_.has_spare_threads =
      2 * std::ssize(shares_) <= thread_count() * rank_count() && thread_count() > 1;
  double bytes = 0;
  for (const SourceFile& file : files_) bytes += static_cast<double>(unpacked_size(file, layout));
  estimated_bytes_ = static_cast<std::int64_t>(std::min(bytes * measures.expansion, 0x1p62));
}

/// The largest file speaks for all. If it is damaged, that shows when it is read.
FileFormat::Measures FileSet::measure_largest() const {
  FileFormat::Measures measures;
  if (settings_.format->layout() != FileFormat::Layout::kBinary || files_.empty()) return measures;
  const std::size_t largest = std::ranges::max_element(files_, {}, &SourceFile::size) - files_.begin();
  try_to([&] {
    measures =
        ask<FileFormat::Measures>(largest, [&](FileScan& scan) { return settings_.format->measure(scan); });
  });
  return measures;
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
    return ask<bool>(cut.file,
                     [&](FileScan& scan) { return settings_.format->row_starts_at(scan, cut.position); });
  });
}

PieceScan FileSet::scan(FilePiece piece, ScanOutput& output) const {
  return {settings_, files_[piece.file], piece, known_lines_[piece.file], known_cuts_, output};
}

}  // namespace pipec::rt
