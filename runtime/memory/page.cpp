#include "runtime/memory/page.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pipec::rt {

const Slice* Slices::seek(std::uint32_t bucket) const {
  if (empty() || bucket <= first->bucket) return first;
  if (bucket > end[-1].bucket) return end;
  // Buckets differ by at least one a slice, so where few are empty there is little left to search.
  const std::ptrdiff_t last = end - first - 1;
  const Slice* low = first + std::max<std::ptrdiff_t>(0, last - (end[-1].bucket - bucket));
  const Slice* high = first + std::min<std::ptrdiff_t>(last, bucket - first->bucket);
  return std::partition_point(low, high, [&](const Slice& slice) { return slice.bucket < bucket; });
}

void Slices::relocate(const RowLayout& layout, std::byte* copy, std::uintptr_t origin) const {
  const auto distance = static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(copy) - origin);
  for (const Slice* slice = first; slice != end; ++slice) {
    layout.relocate(reinterpret_cast<Word*>(copy) + (slice->first_word - first->first_word),
                    Slices{slice, slice + 1}.rows(), distance);
  }
}

Page::Pin::Pin(Page& page) {
  int pins = page.pins_;
  while (pins > 0 && !page.pins_.compare_exchange_weak(pins, pins + 1)) {
  }
  if (pins > 0) page_ = &page;
}

Page::Pin::~Pin() {
  if (page_ != nullptr) page_->unpin();
}

std::shared_ptr<Page> Page::make(Buffer contents, Buffer index, bool has_heap, RowPacking packing) {
  const bool worth_spilling = contents.size() > 0;
  auto page = std::make_shared<Page>(std::move(contents), std::move(index), has_heap, std::move(packing));
  if (worth_spilling) offer_to_budget(page);
  return page;
}

Page::Page(Buffer contents, Buffer index, bool has_heap, RowPacking packing)
    : contents_(std::move(contents)),
      index_(std::move(index)),
      address_(contents_.data()),
      slices_{index_.data<Slice>(), index_.data<Slice>() + index_.size() / sizeof(Slice) - 1},
      has_heap_(has_heap),
      packing_(std::move(packing)) {}

void Page::copy(Slices slices, void* to) {
  if (const Pin pin(*this); pin) {
    std::memcpy(to, address_of(slices), slices.bytes());
  } else {
    on_disk_.value().read(slices.offset(), to, slices.bytes());
  }
}

void Page::reclaim() {
  if (slices_.bytes() == 0 || spilling_.test_and_set()) return;
  on_disk_.emplace(contents_.size()).write(0, address_, contents_.size());
  unpin();
}

void Page::discard() {
  if (!spilling_.test_and_set()) unpin();
}

void Page::unpin() {
  if (--pins_ == 0) contents_ = {};
}

}  // namespace pipec::rt
