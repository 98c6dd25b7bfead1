#include "runtime/memory/list_builder.h"

#include <algorithm>

#include "runtime/memory/mapping_sweeper.h"
#include "runtime/memory/spill_file.h"

namespace pipec::rt {

/// A mapped file of all the items and then their heap.
class ListBuilder::MappedItems final : private RowSink {
 public:
  explicit MappedItems(const Runs& items)
      : layout_(items.type()),
        count_(items.rows(items.all())),
        bytes_(items.bytes(items.all()) + kReadPadding),
        file_(bytes_),
        mapping_(file_.map()),
        next_item_(reinterpret_cast<Word*>(mapping_)),
        next_heap_(mapping_ + count_ * layout_.row_bytes()),
        sweeper_({mapping_, bytes_}) {
    items.read(items.all(), *this);
  }

  List list() const { return {{mapping_, count_}}; }

 private:
  bool push(Batch batch) override {
    Word* item = next_item_;
    next_item_ = std::copy_n(batch.rows, batch.count * layout_.words(), item);
    if (!layout_.has_heap(batch, layout_.words())) return true;
    for (; item != next_item_; item += layout_.words()) next_heap_ = layout_.flatten(item, next_heap_);
    return true;
  }

  RowLayout layout_;
  std::size_t count_;
  std::size_t bytes_;
  SpillExtent file_;
  std::byte* mapping_;
  Word* next_item_;
  std::byte* next_heap_;
  MappingSweeper sweeper_;
};

ListBuilder::ListBuilder(const Type* item) : in_memory_(item) {}

ListBuilder::~ListBuilder() = default;

bool ListBuilder::push(Batch items) {
  if (overflow_) return overflow_->push(items);
  in_memory_.push(items);
  if (in_memory_.bytes() > task_memory_limit() / 2) {
    overflow_ = std::make_unique<RunsWriter>(in_memory_.type());
    overflow_->push(in_memory_.rows());
    in_memory_ = RowArray(in_memory_.type());
  }
  return true;
}

List ListBuilder::finish() {
  if (!overflow_) return {{const_cast<Word*>(in_memory_.row(0)), in_memory_.size()}};
  mapped_ = std::make_unique<MappedItems>(*overflow_->finish());
  return mapped_->list();
}

}  // namespace pipec::rt
