// A message is a list of parts of pages, each a PartHeader, its index and its bytes as they lay in memory.
#include "runtime/memory/messages.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "runtime/memory/page.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kMessageBytes = 1 << 20;

struct PartHeader {
  std::uint64_t index_bytes;
  std::uint64_t content_bytes;
  std::uint64_t origin;
  std::uint64_t has_heap;
};

void append_part(std::string& message, Page& page, Slices slices) {
  const PartHeader header = {(slices.end - slices.first + 1) * sizeof(Slice), slices.bytes(),
                             reinterpret_cast<std::uintptr_t>(page.address_of(slices)), page.has_heap()};
  message.append(reinterpret_cast<const char*>(&header), sizeof header);
  message.append(reinterpret_cast<const char*>(slices.first), header.index_bytes);
  const std::size_t start = message.size();
  message.resize_and_overwrite(start + slices.bytes(), [](char*, std::size_t size) { return size; });
  page.copy(slices, message.data() + start);
}

void take_bytes(std::string_view& message, void* to, std::size_t bytes) {
  if (message.size() < bytes) throw std::length_error("a message of rows is cut off");
  std::memcpy(to, message.data(), bytes);
  message.remove_prefix(bytes);
}

}  // namespace

void encode_runs(const Runs& runs, BucketRange buckets, MessageSink& sink) {
  constexpr std::size_t kRoomForIndexes = 64 << 10;
  std::size_t unsent = runs.bytes(buckets);
  std::string message;
  for (const auto& page : runs.pages()) {
    const Slices slices = page->slices().within(buckets);
    if (slices.empty()) continue;
    if (!message.empty() && message.size() + slices.bytes() > kMessageBytes) {
      sink.send(std::exchange(message, {}));
    }
    if (message.empty()) message.reserve(std::min(unsent + unsent / 8, kMessageBytes + kRoomForIndexes));
    append_part(message, *page, slices);
    unsent -= slices.bytes();
  }
  if (!message.empty()) sink.send(std::move(message));
}

void decode_pages(std::string_view message, const RowLayout& layout, Runs::Pages& pages) {
  while (!message.empty()) {
    PartHeader header{};
    take_bytes(message, &header, sizeof header);
    Buffer index(header.index_bytes);
    take_bytes(message, index.data(), index.size());
    Buffer contents(header.content_bytes);
    take_bytes(message, contents.data(), contents.size());

    const std::span slices(index.data<Slice>(), index.size() / sizeof(Slice));
    const Slice start = slices.front();
    for (Slice& slice : slices) {
      slice.first_row -= start.first_row;
      slice.first_word -= start.first_word;
    }
    if (header.has_heap != 0) {
      Slices{&slices.front(), &slices.back()}.relocate(layout, contents.data(), header.origin);
    }
    pages.push_back(Page::make(std::move(contents), std::move(index), header.has_heap != 0));
  }
}

}  // namespace pipec::rt
