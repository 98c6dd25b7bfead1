#include "runtime/memory/row_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/abi/error.h"
#include "runtime/memory/budget.h"

namespace pipec::rt {

RowLayout::RowLayout(const Type* type) : type_(type), words_(type->words) {
  for (const Type::Leaf& leaf : type->references) {
    if (leaf.type->kind == Kind::kString) {
      blocks_.push_back({leaf.offset, true, 1});
    } else if (leaf.type->kind == Kind::kList && leaf.type->parts[0]->is_plain() &&
               leaf.type->parts[0]->words > 0) {
      blocks_.push_back({leaf.offset, false, leaf.type->parts[0]->words * sizeof(Word)});
    } else {
      nested_ = true;
    }
  }
}

bool RowLayout::has_heap(Batch batch) const {
  if (nested_) return true;
  for (const Block& block : blocks_) {
    if (!block.is_string) return true;
    Word flags = 0;
    for (std::size_t i = 0; i < batch.count; ++i) flags |= batch.rows[i * words_ + block.offset + 1];
    if ((flags & String::kLongBit) != 0) return true;
  }
  return false;
}

void check_row_fits(const Type* type, std::size_t heap_bytes) {
  constexpr std::size_t kAlwaysFits = std::size_t{64} << 20;
  constexpr std::size_t kLargestRow = std::size_t{16} << 30;  // A page counts its words in 32 bits.
  const std::size_t limit = std::clamp(memory_budget(), kAlwaysFits, kLargestRow);
  if (heap_bytes <= limit) return;

  JobError error(fmt::format("one row of type `{}` takes {} MiB, and at most {} MiB fit in memory",
                             type->name, (heap_bytes >> 20) + 1, limit >> 20));
  error.notes.emplace_back(limit < kLargestRow ? "hint: make the row smaller, or raise `--memory`"
                                               : "hint: make the row smaller");
  throw error;
}

}  // namespace pipec::rt
