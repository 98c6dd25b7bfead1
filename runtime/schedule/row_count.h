#pragma once

#include <cstdint>
#include <vector>

#include "runtime/schedule/node.h"

namespace pipec::rt {

class RowCounter final : public RowSink {
 public:
  /// It needs none of the rows' fields.
  static Demand demand(const Type* type, bool order_matters = true) {
    return {std::string(type->leaves.size(), '0'), {}, order_matters};
  }

  bool push(Batch batch) override { return add(batch.count); }
  bool takes_columns() const override { return true; }
  bool push_columns(ColumnBatch batch) override { return add(batch.count); }

  std::int64_t rows = 0;

 private:
  bool add(std::size_t count) {
    rows += static_cast<std::int64_t>(count);
    return true;
  }
};

std::int64_t count_rows(Node& node, int partition, Task& task, bool order_matters);

/// Collective. It runs no task if the node is cached.
std::vector<std::int64_t> count_each_partition(Node& node, bool order_matters);

}  // namespace pipec::rt
