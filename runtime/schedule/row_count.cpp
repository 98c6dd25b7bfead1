#include "runtime/schedule/row_count.h"

#include "runtime/cluster/wire.h"
#include "runtime/schedule/dataset.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {

std::int64_t count_rows(Node& node, int partition, Task& task, bool order_matters) {
  RowCounter counter;
  task.read(node, partition, RowCounter::demand(node.row_type, order_matters), counter);
  return counter.rows;
}

std::vector<std::int64_t> count_each_partition(Node& node, bool order_matters) {
  std::vector<std::int64_t> counts;
  if (node.state->is_complete()) {
    for (const Block& block : node.state->blocks) counts.push_back(block.rows);
    return counts;
  }
  const auto work = [&](int partition, Task& task) {
    return WireWriter().number(count_rows(node, partition, task, order_matters)).take();
  };
  for (const std::string& summary : summarize_partitions(node, "count", work)) {
    counts.push_back(WireReader(summary).number());
  }
  return counts;
}

}  // namespace pipec::rt
