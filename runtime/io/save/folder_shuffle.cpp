#include "runtime/io/save/folder_shuffle.h"

#include <algorithm>
#include <set>

#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kSampledRows = 8192;
constexpr std::size_t kManyFolders = 8;
/// Rows move only within groups of this many partitions, so that a large folder is still written in parallel.
constexpr int kPartitionsPerPart = 64;

class FolderSampler final : public RowSink {
 public:
  explicit FolderSampler(const TableLayout& layout) : layout_(layout) {}

  bool push(Batch batch) override {
    for (std::size_t i = 0; i < batch.count && rows_ < kSampledRows; ++i, ++rows_) {
      folders_.insert(layout_.hash_of_folder(batch.rows + i * layout_.row_type()->words));
    }
    return rows_ < kSampledRows && !saw_many();
  }

  bool saw_many() const { return folders_.size() > kManyFolders; }

 private:
  const TableLayout& layout_;
  std::set<Word> folders_;
  std::size_t rows_ = 0;
};

class FolderScatterer final : public MapWriter {
 public:
  FolderScatterer(const TableLayout& layout, std::uint32_t buckets, BucketRange targets)
      : layout_(layout), targets_(targets), writer_(layout.row_type(), buckets) {}

  bool push(Batch batch) override {
    buckets_.resize(batch.count);
    for (std::size_t i = 0; i < batch.count; ++i) {
      buckets_[i] = targets_.first + layout_.hash_of_folder(batch.rows + i * layout_.row_type()->words) %
                                         (targets_.end - targets_.first);
    }
    writer_.scatter(batch, buckets_.data());
    return true;
  }

  MapOutput finish() override { return {writer_.finish()}; }

 private:
  const TableLayout& layout_;
  BucketRange targets_;
  RunsWriter writer_;
  std::vector<std::uint32_t> buckets_;
};

class FolderShuffle final : public Shuffle {
 public:
  explicit FolderShuffle(const TableLayout& layout) : layout_(layout) {}

  std::unique_ptr<MapWriter> open(int input_partition) const override {
    const int first = input_partition - input_partition % kPartitionsPerPart;
    const BucketRange group = {buckets_of(first).first,
                               buckets_of(std::min(first + kPartitionsPerPart, partitions)).first};
    return std::make_unique<FolderScatterer>(layout_, partitions, group);
  }

 private:
  const TableLayout& layout_;
};

class GatheredNode final : public Node {
 public:
  GatheredNode(const NodePtr& rows, const TableLayout& layout, Site site)
      : Node("partitionBy", rows->row_type, {rows}, site), shuffle_(layout) {}

  void plan() override {
    shuffle_.input = parents[0];
    shuffle_.partitions = partitions = parents[0]->partitions;
  }

  Needs needs(int) const override { return {.shuffles = {&shuffle_}}; }

  bool compute(int partition, const Demand&, RowSink& sink, Task& task) override {
    return std::ranges::all_of(task.fetch(shuffle_, partition), [&](const MapOutput& output) {
      return output[0]->read(shuffle_.buckets_of(partition), sink);
    });
  }

 private:
  FolderShuffle shuffle_;
};

}  // namespace

NodePtr gather_folders(const NodePtr& rows, const TableLayout& layout, Site site) {
  if (rows->partitions <= 2) return rows;
  const auto sample = [&](int partition, Task& task) {
    task.guesses = Task::Guesses::kHarmless;
    FolderSampler sampler(layout);
    if (partition == 0 || partition == rows->partitions / 2) task.read(*rows, partition, {}, sampler);
    return std::string(sampler.saw_many() ? "many" : "");
  };
  if (!std::ranges::contains(summarize_partitions(*rows, "partitionBy", sample), std::string("many")))
    return rows;
  const NodePtr gathered = std::make_shared<GatheredNode>(rows, layout, site);
  ensure_planned(*gathered);
  return gathered;
}

}  // namespace pipec::rt
