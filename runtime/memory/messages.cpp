#include "runtime/memory/messages.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace pipec::rt {
namespace {

/// With the packing and the index after it, this is a part's description.
struct PartHeader {
  std::uint64_t index_bytes;
  std::uint64_t content_bytes;
  std::uint64_t origin;
  std::uint64_t has_heap;
  std::uint64_t packed_fields;
};

void take_bytes(std::string_view& message, void* to, std::size_t bytes) {
  if (message.size() < bytes) throw std::length_error("a message of rows is cut off");
  message.copy(static_cast<char*>(to), bytes);
  message.remove_prefix(bytes);
}

}  // namespace

void OutgoingPart::append_description(std::string& message) const {
  const std::span<const PackedField> packing = page_.packing().fields();
  const PartHeader header = {(slices_.end - slices_.first + 1) * sizeof(Slice), slices_.bytes(),
                             reinterpret_cast<std::uintptr_t>(page_.address_of(slices_)), page_.has_heap(),
                             packing.size()};
  message.append(reinterpret_cast<const char*>(&header), sizeof header);
  message.append(reinterpret_cast<const char*>(packing.data()), packing.size_bytes());
  message.append(reinterpret_cast<const char*>(slices_.first), header.index_bytes);
}

void OutgoingPart::append_contents(std::string& message) const {
  const std::size_t start = message.size();
  message.resize_and_overwrite(start + slices_.bytes(), [](char*, std::size_t size) { return size; });
  page_.copy(slices_, message.data() + start);
}

std::span<const std::byte> OutgoingPart::hold_contents() {
  if (pin_.emplace(page_)) return {page_.address_of(slices_), slices_.bytes()};
  read_back_ = Buffer(slices_.bytes());
  page_.copy(slices_, read_back_.data());
  return {read_back_.data(), read_back_.size()};
}

IncomingPart::IncomingPart(std::string_view& message) {
  PartHeader header{};
  take_bytes(message, &header, sizeof header);
  packing_.resize(header.packed_fields);
  take_bytes(message, packing_.data(), std::span(packing_).size_bytes());
  index_ = Buffer(header.index_bytes);
  take_bytes(message, index_.data(), index_.size());
  contents_ = Buffer(header.content_bytes);
  origin_ = header.origin;
  has_heap_ = header.has_heap != 0;
}

void IncomingPart::take_contents(std::string_view& message) const {
  take_bytes(message, contents_.data(), contents_.size());
}

std::shared_ptr<Page> IncomingPart::into_page(const RowLayout& layout) && {
  const std::span slices(index_.data<Slice>(), index_.size() / sizeof(Slice));
  const Slice start = slices.front();
  for (Slice& slice : slices) {
    slice.first_row -= start.first_row;
    slice.first_word -= start.first_word;
  }
  if (has_heap_) Slices{&slices.front(), &slices.back()}.relocate(layout, contents_.data(), origin_);
  return Page::make(std::move(contents_), std::move(index_), has_heap_, RowPacking(std::move(packing_)));
}

std::string encode_whole(const Runs& runs) {
  std::string message;
  for (const auto& page : runs.pages()) {
    const OutgoingPart part(*page, page->slices());
    part.append_description(message);
    part.append_contents(message);
  }
  return message;
}

RunsPtr decode_whole(const Type* type, std::string_view message) {
  Runs::Pages pages;
  const RowLayout layout(type);
  while (!message.empty()) {
    IncomingPart part(message);
    part.take_contents(message);
    pages.push_back(std::move(part).into_page(layout));
  }
  return std::make_shared<Runs>(type, 1, std::move(pages));
}

}  // namespace pipec::rt
