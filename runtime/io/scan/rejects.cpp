#include "runtime/io/scan/rejects.h"

#include <fmt/format.h>

#include "runtime/abi/entry_points.h"
#include "runtime/cluster/wire.h"
#include "runtime/io/csv/csv_writer.h"
#include "runtime/io/support.h"
#include "runtime/schedule/counters.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

/// The bad rows of a source.
class RejectedNode final : public Node {
 public:
  RejectedNode(std::shared_ptr<FileSet> files, Site site)
      : Node("rejects", rejected_row_type(), {}, site), files_(std::move(files)) {}

  void plan() override { partitions = files_->partitions(); }
  Needs needs(int) const override { return {}; }

  bool compute(int partition, const Demand&, RowSink& sink, Task& task) override {
    const Demand everything;
    DiscardingSink good_rows;
    ScanOutput output = {everything, good_rows, &task, this, &sink};
    return at_site(site, [&] { return files_->read(partition, output); });
  }

  bool review(std::span<const std::string> findings) override {
    return at_site(site, [&] { return files_->review(findings); });
  }

 private:
  std::shared_ptr<FileSet> files_;
};

/// Counts bad rows until there are too many, and describes the first.
class RejectCounter final : public RowSink {
 public:
  explicit RejectCounter(std::int64_t limit) : limit_(limit) {}

  bool push(Batch batch) override {
    const auto& row = *reinterpret_cast<const RejectedRow*>(batch.rows);
    if (count == 0) first = fmt::format("{}, line {}: {}", row.file.view(), row.line, row.cause.view());
    count += static_cast<std::int64_t>(batch.count);
    return count <= limit_;
  }

  std::int64_t count = 0;
  std::string first;

 private:
  std::int64_t limit_;
};

}  // namespace

BadRowPolicy::BadRowPolicy(const ReadOptions& options)
    : skips_(options.on_error.view() == "skip"),
      rejects_path_(options.rejects.view()),
      overwrites_rejects_(options.overwrite_rejects != 0) {
  if (!skips_ && options.on_error.view() != "fail") {
    throw JobError(fmt::format(R"(`onError` is "fail" or "skip", not "{}")", options.on_error.view()));
  }
  if (options.max_errors != kAutomatic) max_errors_ = options.max_errors;
  if (max_errors_.value_or(0) < 0)
    throw JobError(fmt::format("`maxErrors` cannot be {}", options.max_errors));
  if (!skips_ && (max_errors_ || !rejects_path_.empty())) {
    fail_with_hint(fmt::format("`{}` is about skipped rows, but none are skipped",
                               max_errors_ ? "maxErrors" : "rejects"),
                   R"(add `onError = "skip"`)");
  }
}

void BadRowPolicy::prepare(const std::shared_ptr<FileSet>& files, const std::string& path, Site site) {
  if (!skips_) return;
  const std::string saved_in = rejects_path_.empty() ? "" : "; see " + rejects_path_;
  counter_ = make_counter("bad rows in " + path, [path, saved_in](std::int64_t total) {
    return fmt::format("warning: skipped {} bad row{} in {}{}", total, total == 1 ? "" : "s", path, saved_in);
  });

  const NodePtr rejected = std::make_shared<RejectedNode>(files, site);
  std::int64_t most_rejected = INT64_MAX;
  if (!rejects_path_.empty()) {
    const SaveRequest request = {
        .path = rejects_path_, .overwrite = overwrites_rejects_, .overwrite_option = "overwriteRejects"};
    most_rejected = save_rdd("rejects", rejected, CsvSaveFormat({}), request, site);
  }
  if (max_errors_ && most_rejected > *max_errors_) refuse_excess(*rejected, path);
}

void BadRowPolicy::count_skipped(std::int64_t rows) const {
  if (rows > 0) add_to_counter(counter_, rows);
}

void BadRowPolicy::refuse_excess(Node& rejected, const std::string& path) const {
  const std::int64_t limit = max_errors_.value_or(INT64_MAX);
  ensure_planned(rejected);
  const auto summarize = [&](int partition, Task& task) {
    RejectCounter counter(limit);
    task.read(rejected, partition, {}, counter);
    return WireWriter().text(counter.first).number(counter.count).take();
  };
  std::int64_t total = 0;
  std::string first;
  for (const std::string& summary : summarize_partitions(rejected, "maxErrors", summarize)) {
    WireReader in(summary);
    const std::string_view first_here = in.text();
    if (total == 0) first = first_here;
    total += in.number();
  }
  if (total <= limit) return;
  JobError error(fmt::format("{} has more bad rows than `maxErrors = {}` allows", path, limit));
  error.notes.push_back("note: the first is in " + first);
  throw error;
}

}  // namespace pipec::rt
