// The actions and persistence calls that all others in the library are made of.
#include "runtime/schedule/actions.h"

#include <algorithm>
#include <numeric>

#include "runtime/schedule/jobs.h"
#include "runtime/schedule/printing.h"
#include "runtime/schedule/results.h"
#include "runtime/schedule/row_count.h"
#include "runtime/schedule/segment.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Passes on the first rows, and then stops.
class Limit final : public RowSink {
 public:
  Limit(std::size_t rows, RowSink& sink) : rows_left_(rows), sink_(sink) {}

  bool push(Batch batch) override {
    batch.count = std::min(batch.count, rows_left_);
    rows_left_ -= batch.count;
    return sink_.push(batch) && rows_left_ > 0;
  }

 private:
  std::size_t rows_left_;
  RowSink& sink_;
};

/// Writes owned copies of rows one after another.
class ItemWriter final : public RowSink {
 public:
  ItemWriter(const Type* type, Word* items) : type_(type), next_(items) {}

  bool push(Batch batch) override {
    Word* const first = next_;
    next_ = std::copy_n(batch.rows, batch.count * type_->words, first);
    detach(type_, first, batch.count);
    return true;
  }

 private:
  const Type* type_;
  Word* next_;
};

/// The first rows of the partitions, which it frees as it goes.
List list_of(const Type* type, std::vector<RunsPtr> partitions, std::size_t most_rows = SIZE_MAX) {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  for (const RunsPtr& runs : partitions) {
    rows += runs->rows(runs->all());
    bytes += runs->bytes(runs->all());
  }
  check_result_fits(bytes);
  rows = std::min(rows, most_rows);

  const List list = make_list(type, static_cast<std::int64_t>(rows));
  ItemWriter writer(type, list.items());
  Limit limit(rows, writer);
  for (RunsPtr& runs : partitions) {
    runs->read(runs->all(), limit);
    runs.reset();
  }
  return list;
}

std::int64_t count(Node& node) {
  if (has_effects(node) && !node.state->is_complete()) return count_and_print(node);
  const std::vector<std::int64_t> counts = count_each_partition(node, /*order_matters=*/false);
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

}  // namespace

List collect(Node& node) {
  return list_of(node.row_type, gather_partitions(node));
}

List take(Node& node, std::size_t wanted) {
  std::vector<RunsPtr> partitions;
  std::size_t missing = wanted;
  const auto work = [&](int partition, Task& task, RowSink* rows) {
    Limit limit(missing, *rows);
    task.read(node, partition, Demand(), limit);
    return std::string();
  };
  run_in_stretches(node, "take", node.row_type, work, [&](ResultStage::Result& result) {
    missing -= std::min(missing, result.rows->rows(result.rows->all()));
    partitions.push_back(std::move(result.rows));
    return missing > 0;
  });
  return list_of(node.row_type, std::move(partitions), wanted);
}

extern "C" {

void pipe_rdd_collect(List* result, const Type* /*row*/, const Reference* rows, Site site) {
  *result = at_site(site, [&] { return collect(*node_of(*rows)); });
}

void pipe_rdd_take(List* result, const Type* /*row*/, const Reference* rows, std::int64_t n, Site site) {
  *result = n <= 0 ? List{} : at_site(site, [&] { return take(*node_of(*rows), n); });
}

std::int64_t pipe_rdd_count(const Type* /*row*/, const Reference* rows, Site site) {
  return at_site(site, [&] { return count(*node_of(*rows)); });
}

std::int64_t pipe_rdd_partition_count(const Type* /*row*/, const Reference* rows, Site site) {
  Node& node = *node_of(*rows);
  at_site(site, [&] { ensure_planned(node); });
  return node.partitions;
}

void pipe_rdd_persist(const Type* /*row*/, const Reference* rows, std::int64_t memory, std::int64_t disk,
                      std::int64_t replicated, Site /*site*/) {
  const Storage with_disk = memory != 0 ? Storage::kMemoryAndDisk : Storage::kDiskOnly;
  const Storage without_disk = memory != 0 ? Storage::kMemoryOnly : Storage::kNone;
  node_of(*rows)->state->set_storage(disk != 0 ? with_disk : without_disk, replicated != 0);
}

}  // extern "C"

}  // namespace pipec::rt
