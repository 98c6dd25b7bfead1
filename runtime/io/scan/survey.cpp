#include "runtime/io/scan/survey.h"

#include <algorithm>

#include "runtime/abi/entry_points.h"
#include "runtime/cluster/wire.h"
#include "runtime/io/codecs/codecs.h"
#include "runtime/io/fs/spool.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

using Layout = FileFormat::Layout;

constexpr std::int64_t kSmallestPartition = 1 << 20;
constexpr std::int64_t kLargestPartition = 32 << 20;
/// Inputs between the two sizes' reach get this many partitions.
constexpr std::int64_t kUsualPartitions = 32;
constexpr std::int64_t kMostPartitions = 100'000;
/// Opening a file takes about as long as scanning this many bytes.
constexpr std::int64_t kCostOfOpening = 8 << 10;
constexpr std::int64_t kUsualCompressionRatio = 4;

bool is_compressed(const FileInfo& file, Layout layout) {
  return layout != Layout::kBinary && compression_of(file.path) != Compression::kNone;
}

std::int64_t divide_rounding_up(__int128 number, std::int64_t divisor) {
  return static_cast<std::int64_t>((number + divisor - 1) / divisor);
}

std::int64_t automatic_partitions(std::int64_t total, std::int64_t indivisible_bytes) {
  const std::int64_t size =
      std::clamp(divide_rounding_up(total, kUsualPartitions), kSmallestPartition, kLargestPartition);
  return std::clamp<std::int64_t>(divide_rounding_up(total, std::max(size, indivisible_bytes)), 1,
                                  kMostPartitions);
}

}  // namespace

std::vector<SourceFile> find_source_files(const std::string& path, bool after_loss) {
  std::vector<SourceFile> files;
  for (MatchedFile& match : expand_path(path)) {
    SourceFile& file = files.emplace_back(std::move(match));
    if (!needs_spool(file)) continue;
    if (after_loss) fail_lost_pipe(file.path);
    const FileInfo copy = spool(file);
    file.spool_path = copy.path;
    file.size = copy.size;
    file.modified = copy.modified;
  }
  return files;
}

std::vector<SourceFile> survey_files(const std::string& path) {
  const std::string survey = decide([&](bool repeated) {
    WireWriter out;
    for (const SourceFile& file : find_source_files(path, repeated || this_rank() != 0)) {
      out.text(file.path)
          .text(file.spool_path)
          .number(file.size)
          .number(file.modified)
          .count(file.named_length);
    }
    return out.take();
  });
  std::vector<SourceFile> files;
  for (WireReader in(survey); !in.at_end();) {
    SourceFile& file = files.emplace_back();
    file.kind = FileInfo::Kind::kFile;
    file.path = in.text();
    file.spool_path = in.text();
    file.size = in.number();
    file.modified = in.number();
    file.named_length = in.count();
  }
  return files;
}

std::unique_ptr<InputFile> open_source_file(const SourceFile& file) {
  if (file.spool_path.empty()) return file_system_of(file.path).open(file);
  return open_spool({.path = file.spool_path, .size = file.size, .modified = file.modified}, file.path);
}

std::int64_t unpacked_size(const FileInfo& file, Layout layout) {
  return file.size * (is_compressed(file, layout) ? kUsualCompressionRatio : 1);
}

std::vector<std::vector<FilePiece>> share_out(const std::vector<SourceFile>& files, Layout layout,
                                              std::int64_t partitions, std::int64_t indivisible_bytes) {
  // The files are laid end to end, each as long as its cost, and that line is cut evenly. With a count of the
  // user's, opening is left out, so that every cut falls within the bytes.
  const bool is_automatic = partitions == kAutomatic;
  const auto cost_of = [&](const FileInfo& file) {
    return std::max<std::int64_t>(unpacked_size(file, layout) + (is_automatic ? kCostOfOpening : 0), 1);
  };
  std::int64_t total = 0;
  for (const SourceFile& file : files) total += cost_of(file);
  if (is_automatic) partitions = automatic_partitions(total, indivisible_bytes);

  std::vector<std::vector<FilePiece>> shares(partitions);
  std::int64_t start = 0;
  for (std::size_t index = 0; index < files.size(); start += cost_of(files[index++])) {
    const SourceFile& file = files[index];
    const bool stays_whole = layout == Layout::kWholeText || is_compressed(file, layout) ||
                             (is_automatic && file.size < kSmallestPartition);
    std::int64_t begin = 0;
    do {
      const auto partition =
          static_cast<std::int64_t>(static_cast<__int128>(start + begin) * partitions / total);
      const std::int64_t cut =
          divide_rounding_up(static_cast<__int128>(partition + 1) * total, partitions) - start;
      const std::int64_t end = stays_whole ? file.size : std::min(cut, file.size);
      shares[partition].push_back({index, begin, end});
      begin = end;
    } while (begin < file.size);
  }
  if (is_automatic && !files.empty()) std::erase_if(shares, [](const auto& share) { return share.empty(); });
  return shares;
}

}  // namespace pipec::rt
