#include "runtime/memory/row_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

bool RowLayout::has_heap(Batch batch, std::size_t stride) const {
  if (nested_) return true;
  for (const Block& block : blocks_) {
    if (!block.is_string) return true;
    Word flags = 0;
    for (std::size_t i = 0; i < batch.count; ++i) flags |= batch.rows[i * stride + block.offset + 1];
    if ((flags & String::kLongBit) != 0) return true;
  }
  return false;
}

RowLayout::Flattened RowLayout::flatten(Word* rows, std::size_t stride, std::size_t count,
                                        std::span<std::byte> heap, std::uint32_t* heap_words) const {
  const auto flatten_all = [=](const auto& size_of, const auto& flatten_one) {
    Flattened done = {};
    for (Word* row = rows; done.rows < count; ++done.rows, row += stride) {
      const std::size_t bytes = size_of(row);
      if (bytes > heap.size() - done.heap_bytes) break;
      flatten_one(row, heap.data() + done.heap_bytes);
      if (heap_words != nullptr) heap_words[done.rows] = static_cast<std::uint32_t>(bytes / sizeof(Word));
      done.heap_bytes += bytes;
    }
    return done;
  };
  // Copies of the usual one or two Blocks stay in registers.
  const auto with_blocks = [&](const auto... blocks) {
    return flatten_all([=](const Word* row) { return (padded(blocks.bytes(row)) + ...); },
                       [=](Word* row, std::byte* at) { ((at = blocks.flatten(row, at)), ...); });
  };
  if (!nested_ && blocks_.size() == 1) return with_blocks(blocks_[0]);
  if (!nested_ && blocks_.size() == 2) return with_blocks(blocks_[0], blocks_[1]);
  return flatten_all([&](const Word* row) { return heap_bytes(row); },
                     [&](Word* row, std::byte* at) { flatten(row, at); });
}

const std::byte* RowLayout::attach(Word* rows, std::size_t count, const std::byte* heap) const {
  const auto attach_all = [&, words = words_](const auto& blocks) {
    for (Word* row = rows; row != rows + count * words; row += words) {
      for (const Block& block : blocks) heap = block.attach(row, heap);
    }
    return heap;
  };
  return blocks_.size() == 1 ? attach_all(std::array{blocks_[0]}) : attach_all(blocks_);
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
