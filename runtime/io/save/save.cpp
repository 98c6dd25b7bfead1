#include "runtime/io/save/save.h"

#include <fmt/format.h>

#include <optional>

#include "runtime/cluster/wire.h"
#include "runtime/io/fs/paths.h"
#include "runtime/io/save/folder_shuffle.h"
#include "runtime/io/save/single_file.h"
#include "runtime/io/save/target.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

/// Counts the rows on their way to a writer, and keeps its errors from being laid at the source's door.
class SavingSink final : public RowSink {
 public:
  SavingSink(RowSink& writer, Site site) : writer_(writer), site_(site) {}

  bool push(Batch batch) override {
    rows += batch.count;
    return at_site(site_, [&] { return writer_.push(batch); });
  }

  bool takes_columns() const override { return writer_.takes_columns(); }

  bool push_columns(ColumnBatch batch) override {
    rows += batch.count;
    return at_site(site_, [&] { return writer_.push_columns(batch); });
  }

  std::size_t rows = 0;

 private:
  RowSink& writer_;
  Site site_;
};

Compression text_compression(const SaveRequest& request) {
  using enum Compression;
  const std::string& name = request.compression;
  if (!name.empty() && name != "none" && name != "gzip" && name != "zstd") {
    throw JobError(fmt::format(R"(`compression` is "gzip" or "zstd", not "{}")", name));
  }
  const Compression chosen = name == "gzip" ? kGzip : name == "zstd" ? kZstd : kNone;
  // Readers go by the name, so a file must be what its name says.
  const Compression named = request.single ? compression_of(plain_path(request.path)) : kNone;
  if (named == kNone) return chosen;
  if (named == chosen || (name.empty() && (named == kGzip || named == kZstd))) return named;
  fail_with_hint(fmt::format("{} would not be compressed as its name says", request.path),
                 R"(`compression = "gzip"` goes with .gz, and "zstd" with .zst)");
}

SaveRequest request_of(const SaveOptions& options) {
  SaveRequest request = {.path = std::string(options.path.view()),
                         .overwrite = options.overwrite != 0,
                         .single = options.single != 0,
                         .compression = std::string(options.compression.view())};
  const auto* fields = reinterpret_cast<const String*>(options.partition_by.items());
  for (std::int64_t i = 0; i < options.partition_by.length(); ++i)
    request.partition_by.emplace_back(fields[i].view());
  return request;
}

std::int64_t save(const std::string& label, NodePtr rows, const SaveFormat& format,
                  const SaveRequest& request, Site site) {
  std::optional<TableLayout> table;
  if (!request.partition_by.empty()) table.emplace(rows->row_type, request.partition_by);
  if (table && request.single) throw JobError("`single` and `partitionBy` cannot be used together");
  const Compression compression = format.compresses_itself() ? Compression::kNone : text_compression(request);

  SaveTarget target(request);
  ensure_planned(*rows);
  if (table) rows = gather_folders(rows, *table, site);
  const PartSettings settings = {target.files(),
                                 target.staged_folder(),
                                 format,
                                 table ? table->stored_type() : rows->row_type,
                                 compression,
                                 rows->partitions,
                                 request.single && rows->partitions > 1};
  std::optional<SingleFile> single;
  if (settings.are_joined) single.emplace(settings);

  // A summary is the number of rows, then the paths that were written.
  const auto write_partition = [&](int partition, Task& task) {
    // A second try would not write over the parts of a table, or those that have been joined.
    if (table || (single && single->joins_early())) task.guesses = Task::Guesses::kForbidden;
    const std::string name = settings.name_of_part(partition);
    WireWriter summary;
    const auto read_into = [&](RowSink& writer) {
      SavingSink sink(writer, site);
      task.read(*rows, partition, {}, sink);
      summary.count(sink.rows);
    };
    if (!table) {
      PartFile file(settings, name, partition == 0 || !request.single);
      read_into(file);
      file.close();
      if (single) single->note_written(partition);
      return summary.text(name).take();
    }
    TableWriter writer(*table, settings, name);
    read_into(writer);
    std::vector<std::string> paths;
    writer.finish(paths);
    for (const std::string& path : paths) summary.text(path);
    return summary.take();
  };

  std::vector<std::string> parts;
  std::int64_t saved_rows = 0;
  for (const std::string& summary : summarize_partitions(*rows, label, write_partition)) {
    WireReader in(summary);
    saved_rows += in.number();
    while (!in.at_end()) parts.emplace_back(in.text());
  }
  if (single) parts = {single->finish()};
  target.publish(parts);
  return saved_rows;
}

}  // namespace

void save_rdd(const std::string& label, const NodePtr& rows, const SaveFormat& format,
              const SaveOptions& options, Site site) {
  save_rdd(label, rows, format, request_of(options), site);
}

std::int64_t save_rdd(const std::string& label, const NodePtr& rows, const SaveFormat& format,
                      const SaveRequest& request, Site site) {
  return at_site(site, [&] { return save(label, rows, format, request, site); });
}

}  // namespace pipec::rt
