#pragma once

#include <cstdint>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// The number of rows in a partition, for which it asks for none of their fields.
inline std::int64_t count_rows(Node& node, int partition, Task& task, bool order_matters) {
  struct Counter final : RowSink {
    bool push(Batch batch) override {
      rows += static_cast<std::int64_t>(batch.count);
      return true;
    }

    std::int64_t rows = 0;
  } counter;
  task.read(node, partition, {std::string(node.row_type->leaves.size(), '0'), {}, order_matters}, counter);
  return counter.rows;
}

}  // namespace pipec::rt
