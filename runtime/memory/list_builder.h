#pragma once

#include <memory>

#include "runtime/memory/row_array.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {

/// Builds one deeply borrowed List, which may be larger than memory: then it lies in a mapped spill file,
/// and costs little memory if it is read from front to back.
class ListBuilder final : public RowSink {
 public:
  explicit ListBuilder(const Type* item);
  ~ListBuilder() override;

  bool push(Batch items) override;
  /// Called once. The List lives as long as the builder.
  List finish();

 private:
  class MappedItems;

  RowArray in_memory_;
  std::unique_ptr<RunsWriter> overflow_;  // Has all the items, once they are too many for `in_memory_`.
  std::unique_ptr<MappedItems> mapped_;
};

}  // namespace pipec::rt
