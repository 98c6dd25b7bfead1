#include "runtime/shuffle/presorted_input.h"

#include <utility>

#include "runtime/schedule/row_origin.h"
#include "runtime/shuffle/order_check.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {

PresortedInput::PresortedInput(NodePtr pairs, const KeyOrder& order, const RowArray& ends)
    : pairs_(std::move(pairs)), order_(order), ends_(order.key()) {
  ends_.push(ends.rows());
}

Needs PresortedInput::needs(int partition) const {
  Needs needs = {.parents = {{pairs_.get(), partition}}};
  if (starts_with_ties(partition + 1)) needs.parents.push_back({pairs_.get(), partition + 1});
  return needs;
}

bool PresortedInput::read(int partition, Task& task, RowSink& sink) const {
  const std::size_t words = pairs_->row_type->words;
  OrderCheck check(order_, pairs_->row_type);
  bool wants_more = true;
  const auto pass_on = [&](Batch rows) {
    if (rows.count == 0) return true;
    const bool is_early = partition > 0 && order_.compare(rows.rows, last_key(partition - 1)) <= 0;
    const bool is_late = order_.compare(rows.rows + (rows.count - 1) * words, last_key(partition)) > 0;
    if (is_early || is_late || !check.push(rows)) {
      throw JobError("the input of this sort changed while the job was reading it");
    }
    wants_more = push_without_origin(sink, rows);
    return wants_more;
  };

  SinkOf own_rows([&](Batch rows) {
    const std::size_t ties = partition > 0 ? count_ties(rows, last_key(partition - 1)) : 0;
    return pass_on({rows.rows + ties * words, rows.count - ties});
  });
  task.read(*pairs_, partition, Demand(), own_rows);

  SinkOf next_rows([&](Batch rows) {
    const std::size_t ties = count_ties(rows, last_key(partition));
    return pass_on({rows.rows, ties}) && ties == rows.count;
  });
  if (wants_more && starts_with_ties(partition + 1)) task.read(*pairs_, partition + 1, Demand(), next_rows);
  return wants_more;
}

bool PresortedInput::starts_with_ties(int partition) const {
  return partition < partitions() && order_.compare(ends_.row(2 * partition), last_key(partition - 1)) == 0;
}

/// How many rows at the start have this key.
std::size_t PresortedInput::count_ties(Batch rows, const Word* key) const {
  std::size_t ties = 0;
  while (ties < rows.count && order_.compare(rows.rows + ties * pairs_->row_type->words, key) == 0) ++ties;
  return ties;
}

}  // namespace pipec::rt
