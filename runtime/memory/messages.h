// Rows cross between ranks as parts of pages. A part's description travels in a message. Its contents, the
// bytes as they lay in memory, either follow there or go straight from page to page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/memory/page.h"

namespace pipec::rt {

class OutgoingPart {
 public:
  /// The page must outlive it.
  OutgoingPart(Page& page, Slices slices) : page_(page), slices_(slices) {}

  void append_description(std::string& message) const;
  void append_contents(std::string& message) const;
  /// They stay in memory for as long as this lives. Call it once.
  std::span<const std::byte> hold_contents();

 private:
  Page& page_;
  Slices slices_;
  std::optional<Page::Pin> pin_;
  Buffer read_back_;  // If the page has spilled.
};

class IncomingPart {
 public:
  /// Takes a description from the start of `message`.
  explicit IncomingPart(std::string_view& message);

  /// Where the contents must be put.
  std::span<std::byte> contents() const { return {contents_.data(), contents_.size()}; }
  void take_contents(std::string_view& message) const;
  /// Once the contents are there.
  std::shared_ptr<Page> into_page(const RowLayout& layout) &&;

 private:
  std::vector<PackedField> packing_;
  Buffer index_;
  Buffer contents_;
  std::uintptr_t origin_;
  bool has_heap_;
};

/// One message with all the rows of a Runs of one bucket, and the Runs that it gives back.
std::string encode_whole(const Runs& runs);
RunsPtr decode_whole(const Type* type, std::string_view message);

}  // namespace pipec::rt
