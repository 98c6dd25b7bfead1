#include "runtime/memory/runs_cursor.h"

#include <utility>

namespace pipec::rt {

RunsCursor::RunsCursor(RunsPtr runs) : runs_(std::move(runs)) {}

std::size_t RunsCursor::available() {
  while (rest_.count == 0 && next_page_ < runs_->pages().size()) open(*runs_->pages()[next_page_++]);
  return rest_.count;
}

Batch RunsCursor::take(std::size_t count) {
  const Batch taken = {rest_.rows, count};
  rest_ = {rest_.rows + count * runs_->type()->words, rest_.count - count};
  return taken;
}

void RunsCursor::open(Page& page) {
  const Slices slices = page.slices();
  const std::byte* rows = page.address_of(slices);
  if (!pin_.emplace(page)) {
    if (loaded_.size() < slices.bytes()) loaded_ = Buffer(slices.bytes());
    page.copy(slices, loaded_.data());
    if (page.has_heap()) {
      slices.relocate(RowLayout(runs_->type()), loaded_.data(), reinterpret_cast<std::uintptr_t>(rows));
    }
    rows = loaded_.data();
  }
  rest_ = {reinterpret_cast<const Word*>(rows), slices.rows()};
}

}  // namespace pipec::rt
