#include "runtime/io/scan/file_source.h"

#include <algorithm>

#include "runtime/io/scan/file_set.h"
#include "runtime/io/scan/rejects.h"
#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

class FileNode final : public Node {
 public:
  FileNode(std::string label, const Type* row_type, std::unique_ptr<FileFormat> format,
           const ReadOptions& options, Site site)
      : Node(std::move(label), row_type, {}, site),
        path_(options.path.view()),
        wanted_partitions_(options.partitions),
        policy_(options),
        files_(std::make_shared<FileSet>(ScanSettings{
            row_type, std::move(format), std::string(options.encoding.view()), policy_.skips()})) {
    check_partition_count(wanted_partitions_, site);
  }

  void plan() override {
    at_site(site, [&] {
      files_->plan(survey_files(path_), wanted_partitions_);
      policy_.prepare(files_, path_, site);
    });
    partitions = files_->partitions();
  }

  Needs needs(int) const override { return {}; }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    return read(partition, {demand, sink, &task, this}, [](const std::string&) {});
  }

  bool review(std::span<const std::string> findings) override {
    return at_site(site, [&] { return files_->review(findings); });
  }

  std::int64_t estimated_bytes() const override { return files_->estimated_bytes(); }

  template <typename StartFile>
  bool read(int partition, ScanOutput output, const StartFile& start_file) const {
    const bool wants_more = at_site(site, [&] {
      return std::ranges::all_of(files_->pieces_of(partition), [&](FilePiece piece) {
        start_file(files_->path_of(piece));
        return files_->read(piece, output);
      });
    });
    policy_.count_skipped(output.skipped);
    return wants_more;
  }

 private:
  std::string path_;
  std::int64_t wanted_partitions_;
  BadRowPolicy policy_;
  std::shared_ptr<FileSet> files_;
};

/// Puts a path before each row.
class PathPrefixer final : public RowSink {
 public:
  PathPrefixer(const Type* row_type, RowSink& next) : row_words_(row_type->words), next_(next) {}

  void set_path(const std::string& path) {
    padded_path_ = path + std::string(kReadPadding, '\0');
    path_ = String::borrow(padded_path_.data(), path.size());
  }

  bool push(Batch batch) override {
    pairs_.resize(batch.count * (2 + row_words_));
    Word* out = pairs_.data();
    for (std::size_t row = 0; row < batch.count; ++row) {
      out = std::copy_n(reinterpret_cast<const Word*>(&path_), 2, out);
      out = std::copy_n(batch.rows + row * row_words_, row_words_, out);
    }
    return next_.push({pairs_.data(), batch.count});
  }

 private:
  std::size_t row_words_;
  RowSink& next_;
  std::string padded_path_;
  String path_ = {};
  std::vector<Word> pairs_;
};

/// It reads the source's files itself, since rows that the source has cached no longer know theirs.
class FileNameNode final : public Node {
 public:
  FileNameNode(const std::shared_ptr<FileNode>& source, Site site)
      : Node("withFileName", Type::of(Kind::kTuple, {Type::of(Kind::kString), source->row_type}), {source},
             site),
        source_(source) {}

  void plan() override { partitions = source_->partitions; }
  Needs needs(int) const override { return {}; }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    Demand of_rows = {.order_matters = demand.order_matters};
    if (!demand.used_leaves.empty()) of_rows.used_leaves = demand.used_leaves.substr(1);
    for (const Demand::Condition& condition : demand.conditions) {
      if (condition.leaf > 0)
        of_rows.conditions.push_back({condition.leaf - 1, condition.comparison, condition.operand});
    }
    PathPrefixer prefixer(source_->row_type, sink);
    return source_->read(partition, {of_rows, prefixer, &task, this},
                         [&](const std::string& path) { prefixer.set_path(path); });
  }

  bool review(std::span<const std::string> findings) override { return source_->review(findings); }
  std::int64_t estimated_bytes() const override { return source_->estimated_bytes(); }

 private:
  std::shared_ptr<FileNode> source_;
};

}  // namespace

Reference make_file_rdd(std::string label, const Type* row_type, std::unique_ptr<FileFormat> format,
                        const ReadOptions& options, Site site) {
  return at_site(site, [&] {
    return make_rdd(std::make_shared<FileNode>(std::move(label), row_type, std::move(format), options, site));
  });
}

extern "C" void pipe_with_file_name(Reference* result, const Type*, const Reference* rows, Site site) {
  const auto source = std::dynamic_pointer_cast<FileNode>(node_of(*rows));
  if (!source) {
    at_site(site, [] {
      fail_with_hint("`withFileName` works only on a file source",
                     "call it before any other operation, as in `textFile(path).withFileName()`");
    });
  }
  *result = make_rdd(std::make_shared<FileNameNode>(source, site));
}

}  // namespace pipec::rt
