#include "runtime/schedule/results.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/budget.h"
#include "runtime/schedule/scheduler.h"

namespace pipec::rt {
namespace {

void run_stretches(Node& node, const std::string& label, const Type* row_type, const ResultStage::Work& work,
                   int first_length, int longest, const std::function<bool(ResultStage::Result&)>& accept) {
  constexpr int kGrowth = 4;
  scheduler().plan(node);
  bool wants_more = true;
  for (int first = 0, length = first_length; wants_more && first < node.partitions;) {
    const int end = std::min(first + length, node.partitions);
    ResultStage stage(node, label, first, end, row_type, work);
    scheduler().run(stage);
    for (ResultStage::Result& result : stage.take_results()) {
      wants_more = accept(result);
      if (!wants_more) break;
      if (result.error) throw *result.error;
    }
    first = end;
    length = std::min(length * kGrowth, longest);
  }
  print_counter_notices();
}

}  // namespace

void run_on_all_partitions(Node& node, const std::string& label, const Type* row_type,
                           const ResultStage::Work& work,
                           const std::function<void(ResultStage::Result&)>& accept) {
  scheduler().plan(node);
  run_stretches(node, label, row_type, work, node.partitions, node.partitions,
                [&](ResultStage::Result& result) {
                  accept(result);
                  return true;
                });
}

void run_in_stretches(Node& node, const std::string& label, const Type* row_type,
                      const ResultStage::Work& work, const std::function<bool(ResultStage::Result&)>& accept,
                      int longest) {
  run_stretches(node, label, row_type, work, 1, longest, accept);
}

void check_result_fits(std::size_t bytes) {
  static const std::size_t limit = default_memory_budget(cluster().ranks_on_this_host());
  if (bytes <= limit) return;
  JobError error("the collected result is over " + std::to_string(limit >> 20) +
                 " MiB, which does not fit in memory");
  error.notes.emplace_back("hint: save the RDD, go through it with `foreach`, or `take` a part of it");
  throw error;
}

}  // namespace pipec::rt
